import type { Command } from 'commander';
import type { SecretsQuery, SecretSummary } from '#contract';
import { withLedger } from '../../connection.js';
import { stateCommand, stateName, type StateOptions } from '../../options.js';
import { showAuthor } from '../../output/changes.js';
import { table } from '../../output/table.js';
import { counted, report, showTime } from '../../output/terminal.js';
import { allowCommand, allowedCommand, disallowCommand, explainCommand } from './secrets/hidden-values.js';

function remarksOn(secret: SecretSummary): string {
  const remarks = [
    secret.cleared && 'cleared',
    secret.writeOnly && 'write-only',
    secret.lastWritten?.copied?.timeKnown === false && 'found at that time, and may be much older',
    secret.outsideChangesUndetectable && 'outside changes are undetectable',
    secret.reused && 'an old value came back',
    secret.alsoUsedAt.length > 0 && `also in ${counted(secret.alsoUsedAt.length, 'place')}`,
  ];
  return remarks.filter(Boolean).join('; ');
}

function renderTable(secrets: SecretSummary[]): string[] {
  return table(secrets, 'No secrets.', {
    ADDRESS: (secret) => secret.address,
    PATH: (secret) => secret.path,
    WRITES: (secret) => secret.writes,
    'LAST WRITTEN': (secret) => showTime(secret.lastWritten?.time),
    AGE: ({ ageDays }) => ageDays !== undefined && `${ageDays}d`,
    BY: ({ lastWritten }) => lastWritten && showAuthor(lastWritten),
    REMARKS: remarksOn,
  });
}

function renderHistory(secret: SecretSummary): string[] {
  const remarks = remarksOn(secret);
  const events = secret.history.map((event) => {
    const what = event.reused ? 'written (an old value)' : event.type;
    const run = event.runId ? `, run ${event.runId}` : '';
    return `  ${showTime(event.time)}  ${what}  ${showAuthor(event)}  version ${event.version}${run}`;
  });
  return [
    `${secret.address}  ${secret.path}: ${counted(secret.writes, 'write')}${remarks && `; ${remarks}`}`,
    ...events,
    ...secret.alsoUsedAt.map(({ state, address, path }) => `  also at ${state}  ${address}  ${path}`),
  ];
}

export function secretsCommand(): Command {
  return stateCommand('secrets', "list each secret's history, without its value")
    .argument('[address]', 'a target, whose secrets are shown event by event')
    .option('--older-than <age>', 'only secrets last written longer ago, such as 90d')
    .option('--reveal', 'show the keys of sensitive maps in paths; the read is recorded')
    .addCommand(explainCommand())
    .addCommand(allowCommand())
    .addCommand(allowedCommand())
    .addCommand(disallowCommand())
    .action(async (address: string | undefined, options: StateOptions & SecretsQuery) => {
      const state = stateName(options);
      const query = { address, olderThan: options.olderThan, reveal: options.reveal };
      const secrets = await withLedger(options, ({ client }) => client.secrets.list(state, query).all());
      report(
        options,
        secrets,
        address && secrets.length > 0 ? (all) => all.flatMap(renderHistory) : renderTable,
      );
    });
}
