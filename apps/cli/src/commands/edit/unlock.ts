import type { Command } from 'commander';
import { MANUAL_LOCK } from '#contract';
import { withLedger } from '../../connection.js';
import { reasonOption, stateCommand, stateName, type StateOptions } from '../../options.js';
import { showAuthor } from '../../output/changes.js';
import { report } from '../../output/terminal.js';
import { confirm } from '../../prompt.js';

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
