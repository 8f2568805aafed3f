import type { PayloadRef } from '#core';
import { isRunEvent } from '#domain';
import type { ImpactedObject, ImpactEffect, ResourceChange } from '#terraform';
import type { Projection } from '../engine/projection.js';
import type { ReadModels } from '../read-models.js';

const EFFECTS = new Map<string, ImpactEffect>([
  ['replace', 'replace'],
  ['update', 'update'],
  ['no-op', 'none'],
]);

/** A replacement for these reasons would have happened anyway. */
const OWN_REASONS = new Set<string | undefined>(['replace_because_tainted', 'replace_by_request']);

/** For each object, the latest recorded plan that replaced it. */
export const replacementsProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE planned_replacements (
      state TEXT NOT NULL, address TEXT NOT NULL, run TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (state, address)
    ) WITHOUT ROWID;
  `,

  async onEvent({ event }, { sql, ledger, breathe }) {
    if (!isRunEvent(event) || event.type !== 'PlanRecorded' || !event.data.json) return;
    const { changes, errored } = await ledger.runs.plan(event.data.json);
    const plan = JSON.stringify(event.data.json);
    for (const { address, action } of errored ? [] : changes) {
      if (action !== 'replace') continue;
      sql.run(
        'INSERT OR REPLACE INTO planned_replacements VALUES (?, ?, ?, ?)',
        event.state,
        address,
        event.runId,
        plan,
      );
      await breathe();
    }
  },
};

/** Fills in the effects on dependants from a plan that replaced all of the selected objects, if there is one. */
export async function withPlannedEffects(
  models: ReadModels,
  state: string,
  objects: ImpactedObject[],
): Promise<ImpactedObject[]> {
  const sql = await models.current();
  const rows = objects
    .filter(({ effect }) => effect === 'replace')
    .map(({ address }) =>
      sql.get<{ run: string; plan: string }>(
        'SELECT run, plan FROM planned_replacements WHERE state = ? AND address = ?',
        state,
        address,
      ),
    );
  const [source] = rows;
  if (!source || rows.some((row) => row?.plan !== source.plan)) return objects;

  const { changes } = await models.ledger.runs.plan(JSON.parse(source.plan) as PayloadRef);
  const isEvidence = ({ deposed, reason }: ResourceChange): boolean => !deposed && !OWN_REASONS.has(reason);
  const effects = new Map(
    changes.filter(isEvidence).map(({ address, action }) => [address, EFFECTS.get(action)]),
  );
  return objects.map((object) => {
    const effect = object.effect === 'unknown' ? effects.get(object.address) : undefined;
    return effect ? { ...object, effect, shownBy: source.run } : object;
  });
}
