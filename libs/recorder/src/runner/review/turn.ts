import { setTimeout as sleep } from 'node:timers/promises';
import type { LockSummary, StateSummary } from '#contract';
import { hasCode, LedgerError } from '#core';
import { persistently } from '../persistently.js';
import { notifyOfOutside, type RunSettings } from '../settings.js';

const POLL_MS = 1000;

export function summaryOfState(settings: RunSettings): Promise<Pick<StateSummary, 'version' | 'lock'>> {
  const { client, state } = settings.ledger;
  return persistently(settings, () => client.states.get(state)).catch((error: unknown) => {
    if (hasCode(error, 'unknown_state')) return { version: 0 };
    throw error;
  });
}

function describe({ actor, who, operation, runId, acquiredAt }: LockSummary): string {
  const machine = who && who !== actor ? ` (${who})` : '';
  return `${actor}${machine}, for ${operation}${runId ? ` in run ${runId}` : ''}, since ${acquiredAt}`;
}

async function hasStopped(settings: RunSettings, { runId }: LockSummary): Promise<boolean> {
  if (runId === undefined) return false;
  const { client, state } = settings.ledger;
  const { items } = await persistently(settings, () => client.runs.list(state).page());
  return items.some(({ id, needsRecovery }) => id === runId && needsRecovery);
}

/** Waits until nobody holds the ledger's lock, and says for whom. The engine would wait in silence. */
export async function waitForTurn(settings: RunSettings, limitMs: number): Promise<void> {
  const { clock, stop, ledger } = settings;
  const deadline = clock().getTime() + limitMs;
  for (let told: string | undefined; ; await sleep(POLL_MS, undefined, { signal: stop })) {
    const { lock } = await summaryOfState(settings);
    if (!lock) return;
    const locked = (remedy: string): LedgerError =>
      new LedgerError(
        'conflict',
        'state_locked',
        `Nothing was applied. ${ledger.state} is locked by ${describe(lock)}.`,
        {
          remedy,
        },
      );
    if (await hasStopped(settings, lock))
      throw locked(`That run has stopped. Run: tfledger recover ${lock.runId}`);
    if (clock().getTime() >= deadline)
      throw locked('Run this again later, or give it a longer -lock-timeout.');
    if (told !== lock.id)
      notifyOfOutside(settings, `Waiting for the lock, which is held by ${describe(lock)}.`);
    told = lock.id;
  }
}
