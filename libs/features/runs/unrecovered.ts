import { setTimeout as sleep } from 'node:timers/promises';
import type { UnrecoveredRun } from '#contract';
import {
  commitToState,
  stateHead,
  StateLockedError,
  type HeldLock,
  type StateDecision,
  type StateHead,
} from '#features/states';
import type { Ledger } from '#store';
import { isUnsettled, runStatus } from './domain/head.js';
import { runsOf, type LoadedRun, type NamedRun } from './run-streams.js';

type Blocker = Pick<UnrecoveredRun, 'id' | 'running'>;

/** A healthy run reports its end a moment after its engine unlocks. */
const ENDING_POLLS = 12;
const ENDING_POLL_MS = 250;

/** The first of the listed runs, unless it turns out to have been just ending. */
export async function blockingRun(list: () => Promise<readonly Blocker[]>): Promise<string | undefined> {
  let [run] = await list();
  for (let polls = 0; run?.running && polls < ENDING_POLLS; polls++) {
    await sleep(ENDING_POLL_MS);
    [run] = await list();
  }
  return run?.id;
}

interface Holder extends Blocker {
  /** Absent for a lock in another backend. */
  readonly lock?: HeldLock;
  readonly unsettled: boolean;
  /** An apply that never reported its end may still deposit a result, even after its recovery. */
  readonly mayReport: boolean;
}

/** The other runs that have had the state's lock and may still matter, newest first. */
async function otherHolders(
  ledger: Ledger,
  { runLocks = [], mirror }: StateHead,
  runId: string,
): Promise<Holder[]> {
  const holders: Holder[] = [];
  const elsewhere = (mirror?.applies ?? []).map((id) => ({ runId: id, lock: undefined }));
  for (const { lock, runId: id } of [...runLocks, ...elsewhere].toReversed()) {
    if (id === runId) continue;
    const { head } = (await runsOf(ledger).find(id)) ?? {};
    const running = head !== undefined && runStatus(head, ledger.clock()) === 'running';
    const mayReport = running || (head?.base !== undefined && !head.ending);
    holders.push({ id, lock, running, mayReport, unsettled: head !== undefined && isUnsettled(head) });
  }
  return holders;
}

/**
 * The other runs that had the state's lock and have results that no version holds. It reads the streams,
 * because an apply must not wait for the read models to take in its plan.
 */
export async function otherUnrecoveredRuns(ledger: Ledger, { id, state }: NamedRun): Promise<Blocker[]> {
  const head = await stateHead(ledger, state);
  const holders = await otherHolders(ledger, head, id);
  return holders.filter((other) => other.unsettled && !(other.running && head.lock?.runId === other.id));
}

/**
 * To an apply that has started, a run that lost its lock and its results still holds the lock. The apply may have been
 * waiting for that very lock, and a lock's info is the only text from a server that the engine shows.
 * Returns the runs that have ended with everything saved.
 */
export async function requireNoLostLock({ ledger, head }: StateDecision, run: LoadedRun): Promise<string[]> {
  const holders = await otherHolders(ledger, head, run.id);
  const blocker = run.head.base && holders.find(({ unsettled }) => unsettled);
  if (blocker?.lock) throw new StateLockedError(blocker.lock);
  return endedOf(holders);
}

function endedOf(holders: readonly Holder[]): string[] {
  return holders.filter(({ mayReport, unsettled }) => !mayReport && !unsettled).map(({ id }) => id);
}

/** The apply of a mirrored state takes its lock elsewhere, so this is how the state's head learns of it. */
export async function announceApply(ledger: Ledger, { id, state }: NamedRun, actor: string): Promise<void> {
  await commitToState(ledger, state, { actor, runId: id }, async (head) =>
    !head.mirror || head.mirror.applies?.includes(id)
      ? []
      : [{ type: 'ApplyAnnounced', data: { endedRuns: endedOf(await otherHolders(ledger, head, id)) } }],
  );
}
