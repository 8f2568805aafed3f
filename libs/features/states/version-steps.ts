import type { Recorded } from '#core';
import { eraseState, type Document, type LoggedEvent, type Projection, type ProjectionContext } from '#store';
import type { ObjectChange, ReadableState } from '#terraform';
import { isStateEvent, makesVersion, type VersionEvent } from './domain/events.js';
import { changesBetween } from './entries.js';
import { keyIdOf } from './state-streams.js';
import { lastReadable } from './version-rows.js';

/** From here on, one query about a state can hold a thread for some tenths of a second. */
const HEAVY_STATE_BYTES = 32 * 1024 * 1024;

/** A readable version, and how it differs from the last one. Outputs count as objects: see `outputEntries`. */
export interface VersionStep {
  readonly event: Recorded<VersionEvent>;
  readonly position: number;
  readonly state: string;
  readonly version: number;
  readonly document: Document;
  readonly before?: ReadableState;
  readonly after: ReadableState;
  readonly changes: readonly ObjectChange[];
}

/** A projection that follows the content of states. */
export interface StateProjection extends Projection {
  /** Comes after every `onEvent` for the event that made the version. */
  readonly onVersion?: (step: VersionStep, context: ProjectionContext) => void | Promise<void>;
  /** Tables that repeat only what a purged state's events still say. Its rows leave all others. */
  readonly outlastsPurge?: readonly string[];
}

async function versionStep(
  { event, position }: LoggedEvent,
  { tables, ledger, load, heavy }: ProjectionContext,
): Promise<VersionStep | undefined> {
  if (!isStateEvent(event) || !makesVersion(event) || event.data.written.opaque) return undefined;
  const { state, data } = event;
  const previousRef = lastReadable(tables, state)?.document;
  const compare = async (): Promise<VersionStep | undefined> => {
    const previous = previousRef && (await ledger.files.load(previousRef));
    const { document, state: after } = await ledger.files.load(data.written.document, previous);
    if (after.kind === 'opaque') return undefined;
    const before = previous?.state.kind === 'readable' ? previous.state : undefined;
    const changes = await changesBetween(before, after);
    return { event, position, state, version: data.written.version, document, before, after, changes };
  };
  return data.written.size >= HEAVY_STATE_BYTES ? heavy(compare) : load(compare);
}

/** Adds the projections that compare each version once for all the others, and erase purged states from them. */
export function followingStates(projections: readonly StateProjection[]): Projection[] {
  const kept = projections.flatMap(({ outlastsPurge = [] }) => outlastsPurge);
  const steps = new WeakMap<LoggedEvent, VersionStep | undefined>();
  // Before any row of the event is written, so that a crash while a large version is read costs nothing.
  const first: Projection = {
    revision: 1,
    async onEvent(logged, context) {
      steps.set(logged, await versionStep(logged, context));
    },
  };
  const last: Projection = {
    revision: 1,
    erasingTypes: ['StatePurged'],
    async onEvent(logged, context) {
      const { event } = logged;
      if (isStateEvent(event) && event.type === 'StatePurged') {
        await eraseState(context, kept);
        // Every server gets here, and not only the one that destroyed the keys.
        context.ledger.keyring.forget(keyIdOf(event.state, event.data.generation));
      }
      const step = steps.get(logged);
      if (step) for (const { onVersion } of projections) await onVersion?.(step, context);
    },
  };
  return [first, ...projections, last];
}
