import type { Command } from 'commander';
import type { Doubt } from '#contract';
import { didYouMean, LedgerError } from '#core';
import { withLedger } from '../../connection.js';
import { reasonOption, stateCommand, stateName, type StateOptions } from '../../options.js';
import { doubtName, showDoubt, showDoubts } from '../../output/doubts.js';
import { counted, remark, report } from '../../output/terminal.js';
import { requireConfirmation } from '../../prompt.js';
import { adoptCommand } from './doubts/adopt.js';
import type { LedgerClient } from '#client';

interface DismissOptions extends StateOptions {
  readonly reason: string;
  readonly all?: boolean;
}

async function listDoubts({ doubts }: LedgerClient, options: StateOptions): Promise<void> {
  const state = stateName(options);
  const { unrecoveredRuns, runsWithUnkeptDoubts: unkept = [] } = await doubts.page(state, { limit: 1 });
  const settled = unkept.length > 0 ? 'The state keeps no doubts.' : 'No doubts.';
  const none = unrecoveredRuns.length > 0 ? 'No doubts are known yet.' : settled;
  report(options, await doubts.list(state).all(), (open) => (open.length > 0 ? showDoubts(open) : [none]));
  for (const run of unkept)
    remark(
      `Run ${run} left a create unanswered before doubts were kept, so no plan warns of it. See it with: tfledger run ${run}`,
    );
  for (const run of unrecoveredRuns)
    remark(
      `Run ${run} has unsaved results, and may hold more doubts. If it has stopped, run: tfledger recover ${run}`,
    );
}

function namedDoubts(open: readonly Doubt[], name: string): Doubt[] {
  const named = open.filter(({ id, address }) => id === name || address === name);
  if (named.length > 0) return named;
  const names = open.flatMap(({ id, address }) => (address === null ? [id] : [address, id]));
  throw new LedgerError('not-found', 'unknown_doubt', `No open doubt has the address or id ${name}.`, {
    remedy: didYouMean(name, names, 'List them with: tfledger doubts'),
  });
}

async function dismiss({ doubts }: LedgerClient, names: string[], options: DismissOptions): Promise<void> {
  const { all = false, reason } = options;
  if (all === names.length > 0) {
    throw new LedgerError(
      'invalid',
      'bad_arguments',
      'Name the doubts to dismiss, or pass --all, but not both.',
      {
        remedy: 'List them with: tfledger doubts',
      },
    );
  }
  const state = stateName(options);
  const open = await doubts.list(state).all();
  const chosen = all ? open : [...new Set(names.flatMap((name) => namedDoubts(open, name)))];
  if (all && chosen.length > 0) {
    if (!options.yes) remark(...chosen.flatMap(showDoubt));
    await requireConfirmation(`Dismiss ${counted(chosen.length, 'doubt')}?`, options);
  }
  const { ids } = await doubts.settle(state, { ids: chosen.map(({ id }) => id), how: 'dismissed', reason });
  const dismissed = chosen.filter(({ id }) => ids.includes(id));
  report(options, dismissed, () =>
    dismissed.length > 0
      ? dismissed.map((doubt) => `Dismissed doubt ${doubt.id} about ${doubtName(doubt)}.`)
      : ['No doubt was open.'],
  );
}

function dismissCommand(): Command {
  return stateCommand('dismiss', 'close a doubt, so that no plan warns of it again')
    .argument('[doubts...]', 'an id, or an address for every doubt about it')
    .option('--all', 'every open doubt of the state')
    .addOption(reasonOption().makeOptionMandatory())
    .action((names: string[], _own: object, command: Command) => {
      const options = command.optsWithGlobals<DismissOptions>();
      return withLedger(options, ({ client }) => dismiss(client, names, options));
    });
}

export function doubtsCommand(): Command {
  return stateCommand('doubts', 'list the creates whose objects may exist outside the state')
    .addCommand(adoptCommand())
    .addCommand(dismissCommand())
    .action((options: StateOptions) => withLedger(options, ({ client }) => listDoubts(client, options)));
}
