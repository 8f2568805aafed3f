import { jsonEqual } from '#core';
import type { RevisionPair } from '#features/history';
import {
  changedFields,
  contentOf,
  storedFields,
  type Content,
  type ProposedChange,
  type StateView,
} from '#features/query';
import type { RunView } from '#features/runs';
import { inspectVersion, outputEntries, readAt, stateSummary, type PlacedObject } from '#features/states';
import type { Redactor } from '#redaction';
import { breathing } from '#store';
import { PlanFile, type Plan } from '#terraform';
import { viewOfVersion } from '../check-versions.js';
import { asItWas, plannedObjects, refreshedObjects, type PlannedObject } from './planned-objects.js';

/** A plan's state from each side. All hide the run's secrets. */
export interface PlannedViews {
  /** The version that it was made from. */
  readonly stored: StateView;
  /** That, as the refresh found it. */
  readonly refreshed: StateView;
  readonly after: StateView;
  /** As `after`, with each unknown value as it was before. */
  readonly unchanged: StateView;
  /** The addresses of what the plan changes. */
  readonly changed: ReadonlySet<string>;
  /** Current objects and outputs, by their addresses. */
  readonly objects: ReadonlyMap<string, PlannedObject>;
  readonly redactor: Redactor;
}

function opening(redactor: Redactor, objects: readonly PlacedObject[]): () => Promise<Content> {
  const content = contentOf(objects, () => Promise.resolve({ content: (some) => some, redactor }));
  return () => Promise.resolve(content);
}

async function storedObjects(view: StateView): Promise<PlacedObject[]> {
  // For a state without a version, this fails if one may exist elsewhere.
  if (view.version === 0) return view.open().then(() => []);
  const { state } = await inspectVersion(view.reader, String(view.version));
  const [objects, breathe] = [[] as PlacedObject[], breathing()];
  for (const entry of [...state.entries, ...outputEntries(state)]) {
    objects.push(readAt(state, entry));
    await breathe();
  }
  return objects;
}

/** A replacement is a removal and a creation, so that a check on removals sees it. */
function proposedChanges(
  { run, redactor }: RunView,
  stored: readonly PlacedObject[],
  planned: readonly PlannedObject[],
): ProposedChange[] {
  const author = { actor: run.head.job.actor, runId: run.id, commit: run.head.job.commit };
  const change = (action: string, pair: RevisionPair): ProposedChange => {
    const { address, deposed, tainted, provider } = (pair.after ?? pair.before) as PlacedObject;
    const fields = (): string => storedFields(changedFields(redactor, pair), () => author);
    return { address, deposed, tainted, provider, action, fields };
  };
  const kept = new Set(planned.flatMap(({ was, isReplaced }) => (isReplaced ? [] : (was ?? []))));
  return [
    ...stored.filter((before) => !kept.has(before)).map((before) => change('removed', { before })),
    ...planned.flatMap((after) => {
      const { was: before } = after;
      if (!before || after.isReplaced) return change('created', { after });
      if (before.address !== after.address) return change('moved', { before, after });
      return jsonEqual(before.attributes, after.attributes) ? [] : change('updated', { before, after });
    }),
  ];
}

export async function plannedViews(view: RunView, plan: Plan): Promise<PlannedViews> {
  const { run, reader, redactor, events } = view;
  const recorded = events.findLast((event) => event.type === 'PlanRecorded');
  const base = viewOfVersion(
    reader,
    await stateSummary(reader),
  )(recorded?.data.version ?? run.head.job.version);
  const stored = await storedObjects(base);
  const zip = run.head.artifacts['plan-file'];
  const file = zip && PlanFile.open(await reader.inspect(({ vaults }) => vaults.get(zip)));
  const refreshed = refreshedObjects(stored, plan);
  const objects = plannedObjects(refreshed, plan, file);
  const [found, planned] = [[...refreshed.values()], [...objects.values()]];

  const viewOf = (side: string, content: readonly PlacedObject[], changes?: ProposedChange[]): StateView => {
    const stamp = `${base.stamps.events} ${side} ${run.id} ${events.length}`;
    const proposal = changes && { run: run.id, time: recorded?.time ?? run.head.lastSeenAt, changes };
    return { ...base, stamps: { content: stamp, events: stamp }, open: opening(redactor, content), proposal };
  };
  const existing = found.flatMap(({ was }) => was ?? []);
  const changes = proposedChanges(view, existing, planned);
  return {
    stored: viewOf('stored', stored),
    refreshed: viewOf('refreshed', found),
    after: viewOf('after', planned, changes),
    unchanged: viewOf('unchanged', planned.map(asItWas), changes),
    changed: new Set(changes.map(({ address }) => address)),
    objects,
    redactor,
  };
}
