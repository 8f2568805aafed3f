import { setTimeout as sleep } from 'node:timers/promises';
import { isDuration, LedgerError, parseDurationMs } from '#core';
import type { EngineArguments } from '../engine/arguments.js';
import { notify, type RunSettings } from '../settings.js';

/** A healthy run reports its end a moment after its engine unlocks. */
const ENDING_MS = 3000;
const POLL_MS = 500;

/**
 * Waits for another recorded apply as the engine would for its lock. That lock cannot be relied on: it may have died
 * with a run whose results are not saved yet.
 */
export async function waitForOtherApplies(settings: RunSettings, args: EngineArguments): Promise<void> {
  const { ledger, clock, stop } = settings;
  const timeout = args.values('lock-timeout').at(-1) ?? '';
  const deadline =
    clock().getTime() + Math.max(ENDING_MS, isDuration(timeout) ? parseDurationMs(timeout) : 0);
  for (let polls = 0; ; polls++) {
    const run = (await ledger.client.runs.unrecovered(ledger.state).page()).items.find(
      ({ running }) => running,
    );
    if (!run) return;
    if (clock().getTime() >= deadline) {
      throw new LedgerError(
        'conflict',
        'state_locked',
        `Run ${run.id} of ${run.actor} is applying to ${ledger.state}.`,
        {
          remedy: `Wait for it, as -lock-timeout does. If it is dead, run: tfledger recover ${run.id}`,
        },
      );
    }
    if (polls * POLL_MS === ENDING_MS) notify(settings, `Waiting for run ${run.id} of ${run.actor}.`);
    await sleep(POLL_MS, undefined, { signal: stop });
  }
}
