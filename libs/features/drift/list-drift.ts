import { sql } from 'kysely';
import { cursorNumber, cursorNumbers, mapPageInTurn, pageOf, type Paging } from '#bus';
import type { DriftedAttribute, DriftFinding, DriftQuery, Page, ScopeDriftQuery } from '#contract';
import { EVERY_STATE, type JsonValue } from '#core';
import { historiesOf, latestRevision, revisionUpTo } from '#features/history';
import { redactorOfRunId } from '#features/runs';
import { deletedStates } from '#features/states';
import { diffsThrough, Reader, shownPath, type Redactor, type Shown, type StateReader } from '#redaction';
import { fromJson, isAmong, reachedBy, withinScope } from '#store';
import type { DetectedDrift, Observation } from './domain/events.js';
import { isReal, judgeDrift } from './domain/judge.js';
import { findings, isRealFinding, observationReader } from './findings.js';
import { suggestRule } from './suggested-rule.js';
import { db, type FindingRow } from './tables.js';

function shownAttributes(redactor: Redactor, drift: Observation): Shown<DriftedAttribute>[] {
  if (drift.after === null) return [];
  const { type } = drift;
  const diffAt = diffsThrough(
    redactor,
    { type, value: drift.before, marks: drift.beforeMarks },
    { type, value: drift.after, marks: drift.afterMarks },
  );
  const shown = new Map<string, Shown<DriftedAttribute>>();
  // Several differences inside one secret show as the same change, under the weightier kind.
  for (const { path, kind } of judgeDrift(drift).toSorted(
    (a, b) => Number(isReal(b.kind)) - Number(isReal(a.kind)),
  )) {
    for (const change of diffAt(path, kind === 'order-only')) {
      const key = `${change.path} ${change.before === undefined}`;
      if (!shown.has(key)) shown.set(key, { ...change, kind });
    }
  }
  return [...shown.values()];
}

async function findingOf(
  reader: StateReader,
  redactor: Redactor,
  row: FindingRow,
  drift: DetectedDrift,
): Promise<Shown<DriftFinding>> {
  const { tables, state } = reader;
  const { type, before, beforeMarks, afterMarks, sideEffectOf } = drift;
  const acceptance = row.acceptance === null ? undefined : fromJson(row.acceptance);
  const isFollowed = row.ending === null && row.history !== null;
  const rule = suggestRule(drift, (path) =>
    shownPath(path, redactor.value({ type, value: before, marks: [...beforeMarks, ...afterMarks] })),
  );
  return {
    state,
    id: row.id,
    address: (isFollowed && latestRevision(tables, row.history ?? 0)?.address) || row.address,
    kind: row.kind,
    real: isRealFinding(row),
    attributes: shownAttributes(redactor, drift),
    absorbedIn: row.absorbed_version ?? undefined,
    maybeSideEffectOf: sideEffectOf,
    lastClean: row.last_clean ?? undefined,
    firstSeen: row.first_seen,
    lastSeen: row.last_seen,
    runId: row.first_run,
    ended:
      row.ending === null
        ? undefined
        : {
            how: row.ending,
            time: row.ended_at ?? '',
            version: row.ended_version ?? undefined,
            runId: row.ended_run ?? undefined,
            actor: acceptance?.actor,
            reason: await reader.note(acceptance?.note),
          },
    perpetual: drift.recurring !== undefined,
    cure: rule && redactor.text(rule),
  };
}

/** A finding comes from a run, so that run's secrets are hidden in it, also before they are the state's. */
async function shownThrough<Item>(
  reader: Reader,
  page: Page<FindingRow>,
  show: (...finding: Parameters<typeof findingOf>) => Promise<Item>,
): Promise<Page<Item>> {
  const read = await reader.inspect(observationReader);
  const redactors = new Map<string, Redactor>();
  return mapPageInTurn(page, async (row) => {
    const ofState = reader.on(row.state);
    const key = `${row.first_run} ${row.state}`;
    const redactor =
      redactors.get(key) ??
      (row.first_run === '' ? await ofState.hiding() : await redactorOfRunId(ofState, row.first_run));
    redactors.set(key, redactor);
    return show(ofState, redactor, row, await read(row));
  });
}

function shownPage(reader: Reader, page: Page<FindingRow>): Promise<Page<Shown<DriftFinding>>> {
  return shownThrough(reader, page, findingOf);
}

/** With the object as it was found, unless it is gone or the state already has that. */
type FoundObject = Partial<DriftFinding> & { readonly type: string; readonly actual?: JsonValue };

/** The findings that are open now, or were at a moment, with only what was known of them then. */
export async function driftOpenAt(
  reader: StateReader,
  then?: { readonly time: string; readonly version: number },
): Promise<Shown<FoundObject>[]> {
  const { tables, state } = reader;
  const isOpen = then
    ? sql<boolean>`first_seen <= ${then.time} AND (ending IS NULL OR ended_at > ${then.time})`
    : sql<boolean>`ending IS NULL`;
  const page = {
    items: tables.all(findings.where('state', '=', state).where(isOpen).orderBy('id')),
    nextCursor: null,
  };
  const { items } = await shownThrough(reader, page, async (ofState, redactor, row, drift) => {
    const { type, after, beforeMarks, afterMarks, planned } = drift;
    const marks = [...beforeMarks, ...afterMarks];
    const isAbsorbed = row.absorbed_version !== null && row.absorbed_version <= (then?.version ?? Infinity);
    const isNews = after !== null && !planned && !isAbsorbed;
    const actual = isNews ? redactor.value({ type, value: after, marks }) : undefined;
    const found = { ...(await findingOf(ofState, redactor, row, drift)), type, actual };
    if (!then) return found;
    return {
      ...found,
      address: revisionUpTo(tables, row.history ?? 0, then.version)?.address ?? row.address,
      lastSeen: found.lastSeen <= then.time ? found.lastSeen : undefined,
      absorbedIn: isAbsorbed ? found.absorbedIn : undefined,
    };
  });
  return items;
}

/** In the order in which they were found. Deleted states are left out. */
export function listDriftInScope(
  reader: Reader,
  query: ScopeDriftQuery & Paging,
): Promise<Page<Shown<DriftFinding>>> {
  const [position = 0, id = 0] = cursorNumbers(query);
  const selected = findings
    .where(reachedBy(reader.caller))
    .where(withinScope(query.scope ?? EVERY_STATE))
    .where(sql<boolean>`state NOT IN ${deletedStates}`)
    .where((row) => row.not(isAmong('state', [...reader.unread])))
    .where(sql<boolean>`(position, id) > (${position}, ${id})`)
    .where('position', '<=', reader.horizon)
    .$if(!query.all, (all) => all.where('ending', 'is', null));
  const rows = reader.tables.all(
    selected
      .orderBy('position')
      .orderBy('id')
      .limit(query.limit + 1),
  );
  return shownPage(
    reader,
    pageOf(rows, query, (last) => `${last.position}.${last.id}`),
  );
}

/** Oldest first. */
export async function listDrift(
  reader: StateReader,
  query: DriftQuery & Paging,
): Promise<Page<Shown<DriftFinding>>> {
  const { all, run, target } = query;
  let selected = findings.where('state', '=', reader.state).where('id', '>', cursorNumber(query));
  if (!all) selected = selected.where('ending', 'is', null);
  if (run !== undefined)
    selected = selected.where(
      'last_seen',
      '>=',
      db.selectFrom('checking_runs').select('time').where('run', '=', run),
    );
  if (target)
    selected = selected.where(
      isAmong(
        'history',
        target.flatMap((one) => historiesOf(reader, one)),
      ),
    );
  const rows = reader.tables.all(selected.orderBy('id').limit(query.limit + 1));
  await reader.requireIntact();
  return shownPage(
    reader,
    pageOf(rows, query, ({ id }) => id),
  );
}
