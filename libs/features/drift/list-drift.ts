import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '#bus';
import type { DriftedAttribute, DriftFinding, DriftQuery, Page } from '#contract';
import { historiesOf } from '#features/history';
import { diffsThrough, shownPath, type Redactor, type Shown, type StateReader } from '#redaction';
import { isAmong } from '#store';
import type { Observation } from './domain/events.js';
import { isReal, judgeDrift } from './domain/judge.js';
import { findings, observationReader } from './findings.js';
import { suggestRule } from './suggested-rule.js';
import { db, type FindingRow } from './tables.js';

function attributesOf(redactor: Redactor, drift: Observation): Shown<DriftedAttribute>[] {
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

function findingOf(redactor: Redactor, row: FindingRow, drift: Observation): Shown<DriftFinding> {
  const { type, before, beforeMarks, afterMarks } = drift;
  const rule = suggestRule(drift, (path) =>
    shownPath(path, redactor.value({ type, value: before, marks: [...beforeMarks, ...afterMarks] })),
  );
  return {
    id: row.id,
    address: row.address,
    kind: row.kind,
    real: isReal(row.kind),
    attributes: attributesOf(redactor, drift),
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
          },
    perpetual: row.perpetual === 1,
    cure: rule && redactor.text(rule),
  };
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
  const { content: read, redactor } = await reader.open(observationReader);
  return mapPageInTurn(
    pageOf(rows, query, ({ id }) => id),
    async (row) => findingOf(redactor, row, await read(row)),
  );
}
