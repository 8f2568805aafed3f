import type { Command } from 'commander';
import type { AtQuery, BlameEntry, RevealQuery } from '#contract';
import { withLedger } from '../../connection.js';
import { revealOption, stateCommand, stateName, type StateOptions } from '../../options.js';
import { showAuthor, showChange, showObject, showWritten } from '../../output/changes.js';
import { shortId } from '../../output/runs.js';
import { report, showTime } from '../../output/terminal.js';

function headingOf(entry: BlameEntry): string {
  if (entry.outside) {
    const { since, until, finding } = entry.outside;
    const window = since ? `between ${showTime(since)} and ${showTime(until)}` : `before ${showTime(until)}`;
    return `version ${entry.version}  an outside change ${window} (drift #${finding})  ${showObject(entry)} ${entry.action}`;
  }
  const how = [
    entry.operation,
    entry.runId && `run ${shortId(entry.runId)}`,
    entry.commit && `commit ${shortId(entry.commit)}`,
    entry.sideEffectOf && `as a side effect of version ${entry.sideEffectOf}`,
  ]
    .filter(Boolean)
    .join(', ');
  const who = `${showAuthor(entry)}${how ? `  ${how}` : ''}`;
  return `version ${entry.version}  ${showWritten(entry)}  ${who}  ${showObject(entry)} ${entry.action}`;
}

function render(entries: BlameEntry[]): string[] {
  const lines: string[] = [];
  let lastHeading = '';
  for (const entry of entries) {
    const heading = headingOf(entry);
    if (heading !== lastHeading) lines.push(heading);
    lastHeading = heading;
    if (entry.before !== undefined || entry.after !== undefined) lines.push(`  ${showChange(entry)}`);
  }
  return lines;
}

export function blameCommand(): Command {
  return stateCommand('blame', 'say who changed an object or attribute, when, and from what')
    .argument('<address>', 'an instance, a resource, a module, or output.NAME')
    .argument('[path]', 'a field path, such as ingress[0].cidr_blocks')
    .option('--at <when>', 'follow the object that had the address at this version, time or age')
    .addOption(revealOption())
    .action(
      async (address: string, path: string | undefined, options: StateOptions & AtQuery & RevealQuery) => {
        const state = stateName(options);
        const query = { address, path, at: options.at, reveal: options.reveal };
        const entries = await withLedger(options, ({ client }) => client.resources.blame(state, query).all());
        const nothing = `${address} has never had ${path}. See its attributes with: tfledger show`;
        report(options, entries, entries.length > 0 ? render : () => [nothing]);
      },
    );
}
