import type { Command } from 'commander';
import type { StateLock } from '#contract';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type StateOptions } from '../../options.js';
import { showAuthor } from '../../output/changes.js';
import { table } from '../../output/table.js';
import { report } from '../../output/terminal.js';

const AGE_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

function showAge({ ageSeconds }: StateLock): string {
  const [unit, seconds] = AGE_UNITS.find(([, length]) => ageSeconds >= 2 * length) ?? ['s', 1];
  return `${Math.floor(ageSeconds / seconds)}${unit}`;
}

function render(locks: StateLock[]): string[] {
  return table(locks, 'No state is locked.', {
    STATE: (lock) => lock.state,
    HOLDER: showAuthor,
    OPERATION: (lock) => lock.operation,
    AGE: showAge,
    ID: (lock) => lock.id,
    RUN: (lock) => lock.runId,
    REASON: (lock) => lock.reason,
  });
}

export function locksCommand(): Command {
  return ledgerCommand('locks', 'list the locks, with holder and age')
    .option('--state <name>', 'only this state')
    .action(async (options: StateOptions) => {
      const locks = await withLedger(options, async ({ client }) => {
        const only = options.state === undefined ? undefined : await client.states.get(options.state);
        return client.locks.list({ state: only?.name }).all();
      });
      report(options, locks, render);
    });
}
