import { hostname } from 'node:os';
import type { Command } from 'commander';
import { MANUAL_LOCK, type StateLock } from '#contract';
import { withLedger } from '../connection.js';
import { ledgerCommand, reasonOption, stateCommand, stateName, type StateOptions } from '../options.js';
import { showAuthor } from '../output/changes.js';
import { table } from '../output/table.js';
import { report } from '../output/terminal.js';
import { confirm } from '../prompt.js';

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
        return (await client.locks.list().all()).filter(({ state }) => !only || state === only.name);
      });
      report(options, locks, render);
    });
}

export function lockCommand(): Command {
  return stateCommand('lock', 'hold a state, so that nothing can plan or change it')
    .addOption(reasonOption().makeOptionMandatory())
    .action(async (options: StateOptions & { reason: string }) => {
      const state = stateName(options);
      const request = {
        reason: options.reason,
        who: [process.env.USER ?? process.env.USERNAME, hostname()].filter(Boolean).join('@'),
      };
      const held = await withLedger(options, ({ client }) => client.locks.hold(state, request));
      report(options, held, () => [`${state} is locked. Release it with: tfledger unlock`]);
    });
}

export function unlockCommand(): Command {
  return stateCommand('unlock', 'release the lock on a state')
    .option('--force', 'also break a lock that an engine holds')
    .addOption(reasonOption())
    .action(async (options: StateOptions & { force?: boolean; reason?: string }) => {
      const state = stateName(options);
      const released = await withLedger(options, async ({ client }) => {
        const { lock } = await client.states.get(state);
        if (!lock) return undefined;
        const question = `${showAuthor(lock)} has held it for ${lock.operation} since ${lock.acquiredAt}. Break the lock?`;
        const force = lock.operation !== MANUAL_LOCK && (options.force ?? (await confirm(question, options)));
        await client.locks.release(state, { id: lock.id, force, reason: options.reason });
        return lock;
      });
      report(options, { released: released ?? null }, () => [
        released ? `${state} is unlocked.` : `${state} is not locked.`,
        ...(released?.runId ? ['If that run died, save what it did with: tfledger recover'] : []),
      ]);
    });
}
