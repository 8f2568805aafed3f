import type { Command } from 'commander';
import type { LedgerClient } from '#client';
import type { DriftFinding, DriftQuery, ScopeDriftQuery, Suspicion } from '#contract';
import { LedgerError } from '#core';
import { withLedger } from '../../connection.js';
import {
  noTapOption,
  reasonOption,
  scopeOption,
  stateCommand,
  stateName,
  targetOption,
  wholeNumber,
  type CommonOptions,
  type StateOptions,
} from '../../options.js';
import { renderDrift, renderDriftByState, renderFinding } from '../../output/drift.js';
import { table } from '../../output/table.js';
import { counted, printJson, printLines, report, showTime } from '../../output/terminal.js';
import { lacksStates } from '../../output/unread.js';
import { engineWords, onStandardError, withRunSettings, type RunOptions } from '../../run-settings.js';

const EXIT_DRIFT = 2;

async function printFindings(
  client: LedgerClient,
  state: string,
  query: DriftQuery,
  { json }: StateOptions,
): Promise<DriftFinding[]> {
  const findings = await client.drift.list(state, query).all();
  if (json) printJson(findings);
  else {
    const undetectable = await client.secrets.list(state, { undetectable: true, withoutUses: true }).all();
    const none = query.run
      ? 'No drift in what can be read.'
      : 'No open drift is known. To look now, run: tfledger drift check';
    printLines(renderDrift(findings, undetectable, none));
  }
  return findings;
}

/** Fails if the plan refreshed no object of the current version, which would otherwise read as no drift. */
async function requireChecked(client: LedgerClient, state: string, run: string): Promise<void> {
  // Asking for findings waits until the server has dealt with the plan.
  await client.drift.list(state, { run }).page({ limit: 1 });
  if ((await client.audit.log({ state, run, type: ['DriftChecked'] }).all()).length > 0) return;
  throw new LedgerError('conflict', 'nothing_checked', 'The plan looked at no object of the current state.', {
    remedy: 'Check the targets or, if the state was written meanwhile, run the check again.',
  });
}

async function check(given: string[], _own: object, command: Command): Promise<void> {
  const options = command.optsWithGlobals<RunOptions & DriftQuery>();
  const { checkDrift } = await import('#recorder');
  const targets = (options.target ?? []).map((target) => `-target=${target}`);
  const words = await engineWords([...targets, ...given], {});

  process.exitCode = await withRunSettings(options, given, async (settings, { client }) => {
    const run = await checkDrift(onStandardError(settings), words);
    if (run === undefined) return 1;
    await requireChecked(client, settings.ledger.state, run);
    const findings = await printFindings(client, settings.ledger.state, { run }, options);
    return findings.some(({ real }) => real) ? EXIT_DRIFT : 0;
  });
}

interface AcceptOptions extends StateOptions {
  readonly reason: string;
  readonly id?: number;
}

async function accept(address: string, _own: object, command: Command): Promise<void> {
  const options = command.optsWithGlobals<AcceptOptions>();
  const state = stateName(options);
  const accepted = await withLedger(options, async ({ client }) => {
    const { findings } = await client.drift.accept(state, {
      address,
      reason: options.reason,
      id: options.id,
    });
    const all = await client.drift.list(state, { all: true }).all();
    return all.filter(({ id }) => findings.includes(id));
  });
  report(options, accepted, () => [
    ...accepted.flatMap(renderFinding),
    `Accepted ${counted(accepted.length, 'finding')}. Where the configuration sets these attributes, the next apply still puts them back.`,
  ]);
}

function acceptCommand(): Command {
  return stateCommand('accept', 'end the open findings of an object, and expect its values from now on')
    .argument('<address>', 'an instance, a resource or a module')
    .addOption(reasonOption().makeOptionMandatory())
    .option('--id <finding>', 'only this finding, so that a later change is not accepted unseen', wholeNumber)
    .action(accept);
}

const SUSPICIONS: Readonly<Record<Suspicion, string>> = {
  drift: 'it has an open finding',
  doubt: 'a create is in doubt',
  unfinished: 'an apply did not finish',
  edited: 'its state was edited',
};

async function listSeen(_own: object, command: Command): Promise<void> {
  const options = command.optsWithGlobals<StateOptions>();
  const seen = await withLedger(options, ({ client }) => client.drift.seen(stateName(options)).all());
  const oldestFirst = seen.toSorted((a, b) => (a.lastSeen ?? '').localeCompare(b.lastSeen ?? ''));
  report(options, oldestFirst, (objects) =>
    table(objects, 'The state has no managed object that can be read.', {
      'LAST SEEN': ({ lastSeen }) => (lastSeen ? showTime(lastSeen) : 'not known'),
      OBJECT: ({ address }) => address,
      'A QUICK PLAN READS IT, AS': ({ suspicion }) => suspicion && SUSPICIONS[suspicion],
    }),
  );
}

async function printScope(client: LedgerClient, options: CommonOptions & ScopeDriftQuery): Promise<void> {
  const findings = await client.drift.inScope({ scope: options.scope, all: options.all }).all();
  report(options, findings, () =>
    renderDriftByState(
      findings,
      `No open drift is known in ${options.scope}. Only recorded plans and checks find it.`,
    ),
  );
  // A script must not take a part of the scope for all of it.
  if (lacksStates()) process.exitCode = 1;
}

export function driftCommand(): Command {
  const checkCommand = stateCommand('check', 'refresh without writing state, and exit 2 on real drift', {
    runsEngine: true,
  })
    .argument('[arguments...]', "those of the engine's plan, such as -var-file or -target, and -chdir=DIR")
    .addOption(noTapOption())
    .allowUnknownOption()
    .action(check);
  return stateCommand('drift', 'list the changes made outside the engine that recorded plans have found')
    .option('--all', 'also findings that have ended')
    .addOption(targetOption())
    .addOption(scopeOption('every state that a glob selects, such as prod/*').conflicts('target'))
    .enablePositionalOptions()
    .addCommand(checkCommand)
    .addCommand(acceptCommand())
    .addCommand(stateCommand('seen', 'list when each object was last read, oldest first').action(listSeen))
    .action(async (options: StateOptions & DriftQuery & ScopeDriftQuery) => {
      if (options.scope !== undefined)
        return withLedger(options, ({ client }) => printScope(client, options));
      const query = { all: options.all, target: options.target };
      const state = stateName(options);
      await withLedger(options, ({ client }) => printFindings(client, state, query, options));
    });
}
