import { setTimeout as sleep } from 'node:timers/promises';
import type { UnrecoveredRun } from '#contract';
import { isUnsettled, runStatus, StateLockedError } from '#domain';
import type { Ledger } from '../ledger.js';
import type { LoadedRun } from './run-streams.js';

type Blocker = Pick<UnrecoveredRun, 'id' | 'running'>;

/** A healthy run reports its end a moment after its engine unlocks. */
const ENDING_POLLS = 12;
const ENDING_POLL_MS = 250;
const LOOKBACK_EVENTS = 50;

/** The first of the listed runs, unless it turns out to have been just ending. */
export async function blockingRun(list: () => Promise<readonly Blocker[]>): Promise<string | undefined> {
  let [run] = await list();
  for (let polls = 0; run?.running && polls < ENDING_POLLS; polls++) {
    await sleep(ENDING_POLL_MS);
    [run] = await list();
  }
  return run?.id;
}

/**
 * The other runs that had the state's lock lately and have results that no version holds. It reads the
 * streams, because an apply must not wait for the read models to take in its plan.
 */
export async function unrecoveredRivals(ledger: Ledger, { id, head }: LoadedRun): Promise<Blocker[]> {
  const events = await ledger.states.recent(head.state, LOOKBACK_EVENTS);
  const { lock } = await ledger.states.head(head.state);
  const holders = new Set(events.map((event) => (event.type === 'LockAcquired' ? event.runId : undefined)));
  const rivals: Blocker[] = [];
  for (const holder of holders) {
    const rival = holder === undefined || holder === id ? undefined : await ledger.runs.find(holder);
    // Under another key, the run belongs to a history that was purged.
    if (rival?.head.key !== head.key || !isUnsettled(rival.head)) continue;
    const running = runStatus(rival.head, ledger.clock()) === 'running';
    if (!running || lock?.runId !== holder) rivals.push({ id: rival.id, running });
  }
  return rivals;
}

/**
 * To an apply that has started, a rival that lost its lock still holds it. The apply may have been waiting
 * for that very lock, and a lock's info is the only text from a server that the engine shows.
 */
export async function requireNoRivalLock(ledger: Ledger, runId: string): Promise<void> {
  const run = await ledger.runs.load(runId);
  const [rival] = run.head.base ? await unrecoveredRivals(ledger, run) : [];
  if (!rival) return;
  for (const event of await ledger.states.recent(run.head.state, LOOKBACK_EVENTS)) {
    if (event.type !== 'LockAcquired' || event.runId !== rival.id) continue;
    throw new StateLockedError({
      ...event.data,
      actor: event.actor,
      runId: rival.id,
      acquiredAt: event.time,
    });
  }
}
