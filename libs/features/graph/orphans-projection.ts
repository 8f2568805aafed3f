import { getOrAdd } from '#core';
import { sql } from 'kysely';
import { isRunEvent, planThatCounts, runsOf, type RecordedPlan } from '#features/runs';
import { lastReadable, type StateProjection } from '#features/states';
import { precompiled, toJson, type ProjectionContext } from '#store';
import { OrphanFinder, type Plan } from '#terraform';
import { db } from './tables.js';

const deleteOrphan = precompiled(({ state, address }: { state: string; address: string }) =>
  db.deleteFrom('orphans').where('state', '=', state).where('address', '=', address),
);

/** Routine runs have the same plan. */
const finders = new WeakMap<Plan, OrphanFinder>();

interface PlanOfRun extends RecordedPlan {
  readonly state: string;
  readonly run: string;
  readonly time: string;
}

async function plannedFrom(
  { tables, ledger, load }: ProjectionContext,
  { state, version }: PlanOfRun,
): Promise<string[]> {
  const document = lastReadable(tables, state, version)?.document;
  const file = document && (await load(() => ledger.files.load(document)));
  return file?.state.kind === 'readable' ? file.state.entries.map(({ address }) => address) : [];
}

/** A targeted plan speaks only for what it planned, and leaves the rest as earlier plans found it. */
async function projectPlan(context: ProjectionContext, recorded: PlanOfRun, plan: Plan): Promise<void> {
  const { tables, breathe } = context;
  const { state, run, time, version, targeting } = recorded;
  const source = { run, time, version, targeted: Number(targeting !== undefined) };
  tables.run(
    db
      .insertInto('orphan_plans')
      .values({ ...source, state, last_run: run })
      .onConflict((conflict) =>
        conflict
          .column('state')
          .doUpdateSet(source)
          .where(sql<boolean>`targeted OR NOT ${source.targeted}`),
      ),
  );
  tables.run(db.updateTable('orphan_plans').set({ last_run: run }).where('state', '=', state));
  if (!targeting) tables.run(db.deleteFrom('orphans').where('state', '=', state));

  const finder = getOrAdd(finders, plan, () => new OrphanFinder(plan));
  for (const address of await plannedFrom(context, recorded)) {
    const orphan = finder.find(address);
    if (orphan) tables.run(db.replaceInto('orphans').values({ state, address, orphan: toJson(orphan) }));
    else if (targeting && finder.hasPlanned(address)) tables.run(deleteOrphan({ state, address }));
    else continue;
    await breathe();
  }
}

export const orphansProjection: StateProjection = {
  revision: 3,

  async onEvent({ event }, context) {
    if (!isRunEvent(event)) return;
    const { state, runId: run, time } = event;
    const data = planThatCounts(context.tables, event);
    const plan = data?.mode === 'normal' && data.json && (await runsOf(context.ledger).plan(data.json));
    if (plan && !plan.errored) await projectPlan(context, { ...data, state, run, time }, plan);
  },

  onVersion({ event, state, version, changes }, { tables }) {
    // Whatever comes to stand at the address later is not the orphan that the plan saw.
    for (const { kind, before } of changes) {
      if (!before || before.deposed !== undefined || kind === 'updated') continue;
      tables.run(deleteOrphan({ state, address: before.address }));
    }
    const forgets = event.type === 'StateEdited' && event.data.operation === 'forget';
    const accounted = db
      .updateTable('orphan_plans')
      .set({ version })
      .where((row) => row.and({ state, version: version - 1 }));
    if (forgets) tables.run(accounted);
    else if (event.runId !== undefined) tables.run(accounted.where('last_run', '=', event.runId));
  },
};
