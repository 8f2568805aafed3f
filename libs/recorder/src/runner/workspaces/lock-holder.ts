import type { Job } from '../job.js';
import { notifyOfOutside } from '../settings.js';

/** An engine that meets a workspace's lock prints its own details as the holder's, which invites forcing it. */
export async function tellOfLockHolder({ settings, recording }: Job): Promise<void> {
  const { client, state } = settings.ledger;
  const lock = (await client.states.get(state).catch(() => undefined))?.lock;
  if (!lock || lock.runId === recording.session.id) return;
  const holder = lock.runId === undefined ? lock.actor : `run ${lock.runId} of ${lock.actor}`;
  notifyOfOutside(
    settings,
    `${state} is locked by ${holder}, since ${lock.acquiredAt}, whomever the engine names.`,
  );
}
