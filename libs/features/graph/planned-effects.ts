import { isRunEvent, planThatCounts, runsOf } from '#features/runs';
import type { StateReader } from '#redaction';
import { fromJson, toJson, type Projection } from '#store';
import type { ImpactedObject, ImpactEffect, Plan, ResourceChange } from '#terraform';
import { db } from './tables.js';

const EFFECTS = new Map<string, ImpactEffect>([
  ['replace', 'replace'],
  ['update', 'update'],
  ['no-op', 'none'],
]);

/** A replacement for these reasons would have happened anyway. */
const OWN_REASONS = new Set<string | undefined>(['replace_because_tainted', 'replace_by_request']);

/** For each object, the latest recorded plan that replaced it. */
export const replacementsProjection: Projection = {
  revision: 2,

  async onEvent({ event }, { tables, ledger, breathe }) {
    if (!isRunEvent(event)) return;
    const json = planThatCounts(tables, event)?.json;
    if (!json) return;
    const { changes, errored } = await runsOf(ledger).plan(json);
    const row = { state: event.state, run: event.runId, plan: toJson(json) };
    for (const { address, action } of errored ? [] : changes) {
      if (action !== 'replace') continue;
      tables.run(db.replaceInto('planned_replacements').values({ ...row, address }));
      await breathe();
    }
  },
};

export interface ReplacingPlan {
  readonly run: string;
  readonly plan: Plan;
}

/** The latest recorded plan of each selected object's replacement, if that is one plan for all of them. */
export async function replacingPlan(
  reader: StateReader,
  objects: readonly ImpactedObject[],
): Promise<ReplacingPlan | undefined> {
  const { tables, state } = reader;
  const rows = objects
    .filter(({ effect }) => effect === 'replace')
    .map(({ address }) =>
      tables.get(
        db
          .selectFrom('planned_replacements')
          .selectAll()
          .where((row) => row.and({ state, address })),
      ),
    );
  const [source] = rows;
  if (!source || rows.some((row) => row?.plan !== source.plan)) return undefined;
  const plan = await reader.inspect((ledger) => runsOf(ledger).plan(fromJson(source.plan)));
  return { run: source.run, plan };
}

/** Fills in the effects on dependants. */
export function withPlannedEffects(
  objects: readonly ImpactedObject[],
  { run, plan }: ReplacingPlan,
): ImpactedObject[] {
  const isEvidence = ({ deposed, reason }: ResourceChange): boolean => !deposed && !OWN_REASONS.has(reason);
  const effects = new Map(
    plan.changes.filter(isEvidence).map(({ address, action }) => [address, EFFECTS.get(action)]),
  );
  return objects.map((object) => {
    const effect = object.effect === 'unknown' ? effects.get(object.address) : undefined;
    return effect ? { ...object, effect, shownBy: run } : object;
  });
}
