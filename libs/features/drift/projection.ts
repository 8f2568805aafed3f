import type { EventContext } from '#core';
import { historyAt, versionsWhere } from '#features/history';
import { lastWrittenAt, type DerivedList } from '#features/states';
import { isAmong, toJson, type Projection, type ProjectionContext, type Tables } from '#store';
import { isDriftEvent, type DetectedDrift, type DriftCheck, type EndedDrift } from './domain/events.js';
import { isReal, judgeDrift, overallKind } from './domain/judge.js';
import { findings } from './findings.js';
import { db, SCHEMA } from './tables.js';

/** In `drift_checks`, the address of a check that looked at everything. */
const EVERY_ADDRESS = '';

const READING_OPERATIONS = ['OperationTypeApply', 'OperationTypeRefresh'];

type Event<Data> = EventContext & { readonly state: string; readonly data: Data };

/** When the object was last known to be as state has it: at a check, or when a provider's answer was stored. */
function lastClean(
  tables: Tables,
  { state, data }: Event<DerivedList>,
  address: string,
  history: number | undefined,
): string | null {
  const times: (string | undefined)[] = tables.column(
    db
      .selectFrom('drift_checks')
      .select('time')
      .where('state', '=', state)
      .where('address', 'in', [address, EVERY_ADDRESS]),
  );
  if (history !== undefined) {
    const superseded = tables.get(
      findings.where((row) => row.and({ history, ending: 'superseded', ended_at: data.at })),
    );
    if (superseded && isReal(superseded.kind)) return superseded.last_clean;
    times.push(
      lastWrittenAt(tables, state, versionsWhere(history, 'created')),
      lastWrittenAt(tables, state, versionsWhere(history, 'updated'), READING_OPERATIONS),
    );
  }
  return (
    times
      .filter((time) => time !== undefined)
      .sort()
      .at(-1) ?? null
  );
}

async function addFindings(
  event: Event<DerivedList>,
  { tables, ledger, breathe }: ProjectionContext,
): Promise<void> {
  const { state, runId = '', data } = event;
  for (const drift of await ledger.vaults.getJson<DetectedDrift[]>(data.items)) {
    const { id, address, signature } = drift;
    const history = historyAt(tables, state, address, data.version);
    tables.run(
      db.insertInto('drift_findings').values({
        ...{
          state,
          id,
          history,
          address,
          signature,
          first_run: runId,
          first_seen: data.at,
          last_seen: data.at,
        },
        kind: overallKind(judgeDrift(drift)),
        planned: Number(drift.planned ?? false),
        perpetual: Number(drift.recurring !== undefined),
        items: toJson(data.items),
        last_clean: lastClean(tables, event, address, history),
      }),
    );
    await breathe();
  }
}

async function endFindings(
  { state, runId, data }: Event<DerivedList>,
  { tables, ledger }: ProjectionContext,
): Promise<void> {
  for (const { id, how } of await ledger.vaults.getJson<EndedDrift[]>(data.items)) {
    const ending = { ending: how, ended_at: data.at, ended_version: data.version, ended_run: runId };
    tables.run(
      db
        .updateTable('drift_findings')
        .set(ending)
        .where((row) => row.and({ state, id })),
    );
  }
}

async function addCheck(
  { state, runId, data }: Event<DriftCheck>,
  { tables, ledger }: ProjectionContext,
): Promise<void> {
  const { at: time, normal, applied } = data;
  if (runId !== undefined)
    tables.run(db.insertInto('checking_runs').orIgnore().values({ run: runId, state, time }));
  // An apply looked at what it left alone when it planned, not when it ended.
  if (applied)
    return void tables.run(
      db.replaceInto('last_applies').values({ state, plan: toJson(applied), unrefreshed_since: 1 }),
    );

  const looked = data.looked && (await ledger.vaults.getJson<string[]>(data.looked));
  for (const address of looked ?? [EVERY_ADDRESS])
    tables.run(db.replaceInto('drift_checks').values({ state, address, time }));
  let seen = db
    .updateTable('drift_findings')
    .set({ last_seen: time })
    .where((row) => row.and({ state, ending: null }));
  if (looked) seen = seen.where(isAmong('address', looked));
  tables.run(normal ? seen : seen.where('planned', '=', 0));

  if (looked) return;
  if (normal) tables.run(db.deleteFrom('last_applies').where('state', '=', state));
  else tables.run(db.updateTable('last_applies').set({ unrefreshed_since: 0 }).where('state', '=', state));
}

export const driftProjection: Projection = {
  revision: 1,
  schema: SCHEMA,

  async onEvent({ event }, context) {
    if (!isDriftEvent(event)) return;
    if (event.type === 'DriftChecked') await addCheck(event, context);
    else if (event.type === 'DriftDetected') await addFindings(event, context);
    else await endFindings(event, context);
  },
};
