import { LedgerError, type DocumentRef } from '#core';
import { runsOf } from '#features/runs';
import {
  IMPORT_OPERATION,
  readableDocument,
  type Caller,
  type DoubtEvent,
  type Draft,
  type StateDecision,
} from '#features/states';
import { contradict } from '#recording';
import { inSlices, type Ledger } from '#store';
import { arrivalsOf, judgeArrivals, type Agreement, type Arrival } from '../domain/arrivals.js';
import type { DoubtChange } from '../domain/changes.js';
import type { OpenDoubt } from '../domain/open-doubt.js';
import { mutationsOf } from './evidence.js';
import { doubtEvents, openDoubts } from './open-doubts.js';

/** One version after another, and who made it. */
export interface VersionMade extends Caller {
  readonly previous: DocumentRef | undefined;
  readonly document: DocumentRef;
  readonly time: string;
  /** Of the lock that it was written under. */
  readonly operation?: string;
}

/** The addresses of the `import` blocks in a recorded run's plan. */
async function importsOf(ledger: Ledger, runId: string | undefined): Promise<Set<string>> {
  const json =
    runId === undefined ? undefined : (await runsOf(ledger).find(runId))?.head.artifacts['plan-json'];
  const changes = json ? (await runsOf(ledger).plan(json)).changes : [];
  return new Set(changes.filter(({ importing }) => importing).map(({ address }) => address));
}

async function agreementOf(
  ledger: Ledger,
  doubts: readonly OpenDoubt[],
  arrivals: readonly Arrival[],
): Promise<Agreement> {
  const ids = new Set(arrivals.map(({ id }) => id));
  const callOf = await mutationsOf(
    ledger,
    doubts.filter(({ objectId }) => objectId !== undefined && ids.has(objectId)),
  );
  return (doubt, { attributes }) => {
    const answered = callOf(doubt)?.answer?.object?.value;
    return answered ? !contradict(answered, attributes) : undefined;
  };
}

/** What a version means for these doubts. One that cannot be read means nothing. */
export async function judgeVersion(
  ledger: Ledger,
  doubts: readonly OpenDoubt[],
  { previous, document, time, actor, runId, operation }: VersionMade,
): Promise<DoubtChange[]> {
  if (doubts.length === 0) return [];
  const before = previous && (await ledger.files.load(previous));
  const { state: after } = await ledger.files.load(document, before);
  if (after.kind === 'opaque' || before?.state.kind === 'opaque') return [];
  const arrivals = await inSlices(arrivalsOf(before?.state, after, doubts));
  if (arrivals.length === 0) return [];
  const imports = await importsOf(ledger, runId);
  const imported = (address: string): boolean => operation === IMPORT_OPERATION || imports.has(address);
  const agrees = await agreementOf(ledger, doubts, arrivals);
  return judgeArrivals(doubts, arrivals, { time, actor, run: runId, imported }, agrees);
}

/** The events that go with an engine's write to a state that has doubts. */
export async function doubtEventsOfWrite(
  { ledger, name, head, caller: { actor, runId } }: StateDecision,
  { content: { document } }: Draft,
  operation = head.lock?.operation,
): Promise<DoubtEvent[]> {
  try {
    const changes = await judgeVersion(ledger, await openDoubts(ledger, head), {
      ...{ previous: readableDocument(head), document, actor, runId },
      time: ledger.clock().toISOString(),
      operation,
    });
    return await doubtEvents(ledger, name, head, changes);
  } catch (error) {
    // Damage must not stop the state from being saved. The doubts then stay as they are.
    if (error instanceof LedgerError) return [];
    throw error;
  }
}
