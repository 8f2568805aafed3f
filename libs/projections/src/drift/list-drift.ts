import type { DriftedAttribute, DriftFinding, DriftQuery, Page } from '#contract';
import { cureFor, isReal, judgeDrift, type Observation } from '#domain';
import type { Sql } from '../engine/sql.js';
import { livesOf } from '../objects/lives.js';
import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { diffsThrough } from '../redaction/redacted-diff.js';
import type { Lens } from '../redaction/redactor.js';
import { shownPath } from '../redaction/shown-path.js';
import { tablesFor } from '../states/list-states.js';
import { observationReader, type FindingRow } from './findings.js';

function attributesOf(lens: Lens, drift: Observation): DriftedAttribute[] {
  if (drift.after === null) return [];
  const { type } = drift;
  const diffAt = diffsThrough(
    lens,
    { type, value: drift.before, marks: drift.beforeMarks },
    { type, value: drift.after, marks: drift.afterMarks },
  );
  const shown = new Map<string, DriftedAttribute>();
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

function findingOf(lens: Lens, row: FindingRow, drift: Observation): DriftFinding {
  const { type, before, beforeMarks, afterMarks } = drift;
  const cure = cureFor(drift, (path) =>
    shownPath(path, lens.value({ type, value: before, marks: [...beforeMarks, ...afterMarks] })),
  );
  return {
    id: row.id,
    address: row.address,
    kind: row.kind,
    real: isReal(row.kind),
    attributes: attributesOf(lens, drift),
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
    cure: cure && lens.text(cure),
  };
}

/** Oldest first. */
export async function listDrift(
  models: ReadModels,
  request: StateRequest,
  query: DriftQuery & Paging,
): Promise<Page<DriftFinding>> {
  const { state } = request;
  const sql = await tablesFor(models, request);
  const lives = query.target && JSON.stringify(query.target.flatMap((target) => livesOf(sql, state, target)));
  const rows = sql.all<FindingRow>(
    `SELECT * FROM drift_findings
     WHERE state = @state AND id > @cursor AND (@all OR ending IS NULL) 
       AND (@run IS NULL OR last_seen >= (SELECT min(data ->> '$.at') FROM log WHERE run_id = @run AND type = 'DriftChecked'))
       AND (@lives IS NULL OR life IN (SELECT value FROM json_each(@lives)))
     ORDER BY id LIMIT @limit`,
    {
      state,
      lives,
      run: query.run,
      all: Number(query.all ?? false),
      cursor: cursorNumber(query),
      limit: query.limit + 1,
    },
  );
  const lens = await models.redactor(state);
  const read = observationReader(models.ledger);
  return mapPageInTurn(
    pageOf(rows, query, ({ id }) => id),
    async (row) => findingOf(lens, row, await read(row)),
  );
}

export function countRealDrift(sql: Sql, state: string): number {
  const kinds = sql.column<FindingRow['kind']>(
    'SELECT kind FROM drift_findings WHERE state = ? AND ending IS NULL',
    state,
  );
  return kinds.filter(isReal).length;
}
