import type { EventContext, PayloadRef } from '#core';
import { historyAt, versionsWhere } from '#features/history';
import { noteFindings } from '#features/runs';
import { lastWrittenAt, type DerivedList } from '#features/states';
import { isAmong, loadJson, toJson, type Projection, type ProjectionContext, type Tables } from '#store';
import {
  isDriftEvent,
  type BaselineItem,
  type DetectedDrift,
  type DriftCheck,
  type EndedDrift,
} from './domain/events.js';
import { isReal, judgeDrift, overallKind } from './domain/judge.js';
import { EVERY_ADDRESS, findings, isRealFinding, lastCheckedAt, openFindings } from './findings.js';
import { newest, READING_OPERATIONS } from './domain/last-seen.js';
import { unrefreshedRuns } from './unseen-projection.js';
import { db, SCHEMA } from './tables.js';

type Event<Data> = EventContext & { readonly state: string; readonly data: Data };

/** When the object was last known to be as state has it: at a check, or when a provider's answer was stored. */
function lastClean(
  tables: Tables,
  { state, data }: Event<DerivedList>,
  address: string,
  history: number | undefined,
): string | null {
  const times = [lastCheckedAt(tables, state, address)];
  if (history !== undefined) {
    const superseded = tables.get(
      findings.where((row) => row.and({ history, ending: 'superseded', ended_at: data.at })),
    );
    if (superseded && isReal(superseded.kind)) return superseded.last_clean;
    times.push(
      lastWrittenAt(tables, state, versionsWhere(history, 'created')),
      lastWrittenAt(tables, state, versionsWhere(history, 'updated'), {
        operations: READING_OPERATIONS,
        exceptRuns: unrefreshedRuns(state),
      }),
    );
  }
  return newest(times) ?? null;
}

async function addFindings(
  event: Event<DerivedList>,
  position: number,
  context: ProjectionContext,
): Promise<void> {
  const { tables, breathe } = context;
  const { state, runId = '', data } = event;
  for (const drift of await loadJson<DetectedDrift[]>(context, data.items)) {
    const { id, address, signature } = drift;
    const history = historyAt(tables, state, address, data.version);
    tables.run(
      db.insertInto('drift_findings').values({
        ...{
          position,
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
        items: toJson(data.items),
        last_clean: lastClean(tables, event, address, history),
      }),
    );
    await breathe();
  }
}

async function endFindings(
  event: Event<DerivedList & { readonly note?: PayloadRef }>,
  context: ProjectionContext,
): Promise<void> {
  const { tables } = context;
  const { state, runId, actor, data } = event;
  const acceptance = data.note && toJson({ actor, note: data.note });
  for (const { id, how, staysOpen } of await loadJson<EndedDrift[]>(context, data.items)) {
    const finding = db.updateTable('drift_findings').where((row) => row.and({ state, id }));
    if (how === 'absorbed' && data.source.stream.startsWith('state-'))
      tables.run(finding.set({ absorbed_version: data.version }));
    if (!staysOpen)
      tables.run(
        finding.set({
          ending: how,
          ended_at: data.at,
          ended_version: data.version,
          ended_run: runId,
          acceptance,
        }),
      );
  }
}

async function setBaselines({ state, data }: Event<DerivedList>, context: ProjectionContext): Promise<void> {
  const { tables, breathe } = context;
  const { version } = data;
  for (const { address, attributes, unsettled, gone } of await loadJson<BaselineItem[]>(
    context,
    data.items,
  )) {
    const history = historyAt(tables, state, address, version);
    if (history === undefined) continue;
    const standing = Number(attributes.length + unsettled.length > 0 || gone !== undefined);
    tables.run(db.updateTable('baselines').set({ standing: 0 }).where('history', '=', history));
    tables.run(
      db
        .insertInto('baselines')
        .values({ state, history, address, version, items: toJson(data.items), standing }),
    );
    await breathe();
  }
}

async function addCheck(
  { state, runId, data }: Event<DriftCheck>,
  context: ProjectionContext,
): Promise<void> {
  const { tables } = context;
  const { at: time, normal, applied } = data;
  if (runId !== undefined)
    tables.run(db.insertInto('checking_runs').orIgnore().values({ run: runId, state, time }));
  if (applied) return;
  const looked = data.looked && (await loadJson<string[]>(context, data.looked));
  for (const address of looked ?? [EVERY_ADDRESS])
    tables.run(db.replaceInto('drift_checks').values({ state, address, time }));
  let seen = db
    .updateTable('drift_findings')
    .set({ last_seen: time })
    .where((row) => row.and({ state, ending: null }));
  if (looked) {
    const histories = looked.flatMap((address) => historyAt(tables, state, address, data.version) ?? []);
    seen = seen.where((row) => row.or([isAmong('address', looked), isAmong('history', histories)]));
  }
  tables.run(normal ? seen : seen.where('planned', '=', 0));
  const real = openFindings(tables, state).filter((row) => row.last_seen === time && isRealFinding(row));
  if (runId !== undefined) noteFindings(tables, runId, real.length);
}

export const driftProjection: Projection = {
  revision: 3,
  schema: SCHEMA,

  async onEvent({ event, position }, context) {
    if (!isDriftEvent(event)) return;
    if (event.type === 'DriftChecked') await addCheck(event, context);
    else if (event.type === 'DriftDetected') await addFindings(event, position, context);
    else if (event.type === 'BaselinesSet') await setBaselines(event, context);
    else await endFindings(event, context);
  },
};
