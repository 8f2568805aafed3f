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
import { plannedObjects, type PlannedObject } from './planned-objects.js';

/** The state that a plan was made from, and the one that it would leave. Both hide the run's secrets. */
export interface PlannedViews {
  readonly before: StateView;
  readonly after: StateView;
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
  const objects = plannedObjects(stored, plan, file);
  const planned = [...objects.values()];

  const stamps = (side: string): StateView['stamps'] => {
    const stamp = `${base.stamps.events} ${side} ${run.id} ${events.length}`;
    return { content: stamp, events: stamp };
  };
  const changes = proposedChanges(view, stored, planned);
  const proposal = { run: run.id, time: recorded?.time ?? run.head.lastSeenAt, changes };
  return {
    before: { ...base, stamps: stamps('before'), open: opening(redactor, stored) },
    after: { ...base, stamps: stamps('after'), open: opening(redactor, planned), proposal },
    objects,
    redactor,
  };
}
