import { isRunEvent, type RecordedPlan } from '#domain';
import { OrphanFinder, type Plan } from '#terraform';
import type { Projection, ProjectionContext } from '../engine/projection.js';
import { lastProjectedDocument } from '../states/projection.js';

interface PlanOfRun extends RecordedPlan {
  readonly state: string;
  readonly run: string;
  readonly time: string;
}

async function plannedFrom(
  { sql, ledger }: ProjectionContext,
  { state, version }: PlanOfRun,
): Promise<string[]> {
  const document = lastProjectedDocument(sql, state, version);
  const file = document && (await ledger.files.load(document));
  return file?.state.kind === 'readable' ? file.state.entries.map(({ address }) => address) : [];
}

/** A targeted plan speaks only for what it planned, and leaves the rest as earlier plans found it. */
async function projectPlan(context: ProjectionContext, recorded: PlanOfRun, plan: Plan): Promise<void> {
  const { sql, breathe } = context;
  const { state, run, time, version, targeting } = recorded;
  const source = { state, run, time, version, targeted: Number(targeting !== undefined) };
  sql.run(
    `INSERT INTO orphan_plans VALUES (@state, @run, @time, @targeted, @version, @run)
     ON CONFLICT DO UPDATE SET run = @run, time = @time, targeted = @targeted, version = @version WHERE targeted OR NOT @targeted`,
    source,
  );
  sql.run('UPDATE orphan_plans SET last_run = ? WHERE state = ?', run, state);
  if (!targeting) sql.run('DELETE FROM orphans WHERE state = ?', state);

  const finder = new OrphanFinder(plan);
  for (const address of await plannedFrom(context, recorded)) {
    const orphan = finder.find(address);
    if (orphan)
      sql.run('INSERT OR REPLACE INTO orphans VALUES (?, ?, ?)', state, address, JSON.stringify(orphan));
    else if (targeting && finder.hasPlanned(address))
      sql.run('DELETE FROM orphans WHERE state = ? AND address = ?', state, address);
    await breathe();
  }
}

export const orphansProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE orphans (state TEXT NOT NULL, address TEXT NOT NULL, orphan TEXT NOT NULL, UNIQUE (state, address));
    CREATE TABLE orphan_plans (
      state TEXT PRIMARY KEY, run TEXT NOT NULL, time TEXT NOT NULL, targeted INTEGER NOT NULL,
      version INTEGER NOT NULL, last_run TEXT NOT NULL
    ) WITHOUT ROWID;
  `,

  async onEvent({ event }, context) {
    if (!isRunEvent(event) || event.type !== 'PlanRecorded') return;
    const { data, state, runId: run, time } = event;
    const plan = data.mode === 'normal' && data.json && (await context.ledger.runs.plan(data.json));
    if (plan && !plan.errored) await projectPlan(context, { ...data, state, run, time }, plan);
  },

  onVersion({ event, state, version, changes }, { sql }) {
    // Whatever comes to stand at the address later is not the orphan that the plan saw.
    for (const { kind, before } of changes) {
      if (!before || before.deposed !== undefined || kind === 'updated') continue;
      sql.run('DELETE FROM orphans WHERE state = ? AND address = ?', state, before.address);
    }
    // `version` is the newest that the plan still accounts for.
    sql.run(
      'UPDATE orphan_plans SET version = @version WHERE state = @state AND version = @version - 1 AND (@forgets OR last_run = @run)',
      {
        state,
        version,
        run: event.runId,
        forgets: Number(event.type === 'StateEdited' && event.data.operation === 'forget'),
      },
    );
  },
};
