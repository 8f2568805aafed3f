import type { EventContext } from '#core';
import {
  isDriftEvent,
  isReal,
  judgeDrift,
  overallKind,
  type DerivedList,
  type DetectedDrift,
  type DriftCheck,
  type EndedDrift,
} from '#domain';
import type { Projection, ProjectionContext } from '../engine/projection.js';
import type { Sql } from '../engine/sql.js';
import { lifeAt } from '../objects/lives.js';
import type { FindingRow } from './findings.js';

/** In `drift_checks`, the address of a check that looked at everything. */
const EVERY_ADDRESS = '';

type Event<Data> = EventContext & { readonly state: string; readonly data: Data };

/** When the object was last known to be as state has it: at a check, or when a provider's answer was stored. */
function lastClean(
  sql: Sql,
  { state, data }: Event<DerivedList>,
  address: string,
  life: number | undefined,
): string | null {
  const superseded = sql.get<FindingRow>(
    `SELECT * FROM drift_findings WHERE life = ? AND ending = 'superseded' AND ended_at = ?`,
    life,
    data.at,
  );
  if (superseded && isReal(superseded.kind)) return superseded.last_clean;
  const [time] = sql.column<string | null>(
    `SELECT max(time) FROM (
       SELECT time FROM drift_checks WHERE state = @state AND address IN (@address, '${EVERY_ADDRESS}')
       UNION ALL
       SELECT time FROM revisions JOIN versions USING (state, version)
       WHERE life = @life AND (action = 'created'
         OR action = 'updated' AND event ->> '$.data.operation' IN ('OperationTypeApply', 'OperationTypeRefresh'))
     )`,
    { state, address, life },
  );
  return time ?? null;
}

async function addFindings(
  event: Event<DerivedList>,
  { sql, ledger, breathe }: ProjectionContext,
): Promise<void> {
  const { state, runId, data } = event;
  for (const drift of await ledger.vaults.getJson<DetectedDrift[]>(data.items)) {
    const { id, address, signature } = drift;
    const life = lifeAt(sql, state, address, data.version);
    sql.run(
      `INSERT INTO drift_findings VALUES (@state, @id, @life, @address, @kind, @signature, @planned, @perpetual, @items,
         @lastClean, @at, @at, @runId, NULL, NULL, NULL, NULL)`,
      {
        ...{ state, id, life, address, signature, runId, at: data.at },
        kind: overallKind(judgeDrift(drift)),
        planned: Number(drift.planned ?? false),
        perpetual: Number(drift.recurring !== undefined),
        items: JSON.stringify(data.items),
        lastClean: lastClean(sql, event, address, life),
      },
    );
    await breathe();
  }
}

async function endFindings(
  { state, runId, data }: Event<DerivedList>,
  { sql, ledger }: ProjectionContext,
): Promise<void> {
  for (const { id, how } of await ledger.vaults.getJson<EndedDrift[]>(data.items)) {
    sql.run(
      'UPDATE drift_findings SET ending = ?, ended_at = ?, ended_version = ?, ended_run = ? WHERE state = ? AND id = ?',
      ...[how, data.at, data.version, runId, state, id],
    );
  }
}

async function addCheck(
  { state, data }: Event<DriftCheck>,
  { sql, ledger }: ProjectionContext,
): Promise<void> {
  const { at, normal, applied } = data;
  for (const address of data.looked ? await ledger.vaults.getJson<string[]>(data.looked) : [EVERY_ADDRESS]) {
    // An apply looked at what it left alone when it planned, not when it ended.
    if (!applied) sql.run('INSERT OR REPLACE INTO drift_checks VALUES (?, ?, ?)', state, address, at);
    sql.run(
      `UPDATE drift_findings SET last_seen = @at
       WHERE state = @state AND ending IS NULL AND @address IN (address, '${EVERY_ADDRESS}') AND (@normal OR NOT planned) AND NOT @applied`,
      { state, address, at, normal: Number(normal), applied: Number(applied !== undefined) },
    );
  }
  if (applied)
    sql.run('INSERT OR REPLACE INTO last_applies VALUES (?, ?, 1)', state, JSON.stringify(applied));
  else if (normal && !data.looked) sql.run('DELETE FROM last_applies WHERE state = ?', state);
  else if (!data.looked) sql.run('UPDATE last_applies SET unrefreshed_since = 0 WHERE state = ?', state);
}

export const driftProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE drift_findings (
      state TEXT NOT NULL, id INTEGER NOT NULL, life INTEGER, address TEXT NOT NULL, kind TEXT NOT NULL,
      signature TEXT NOT NULL, planned INTEGER NOT NULL, perpetual INTEGER NOT NULL, items TEXT NOT NULL,
      last_clean TEXT, first_seen TEXT NOT NULL, last_seen TEXT NOT NULL, first_run TEXT,
      ending TEXT, ended_at TEXT, ended_version INTEGER, ended_run TEXT, UNIQUE (state, id)
    );
    CREATE INDEX open_findings ON drift_findings (state) WHERE ending IS NULL;
    CREATE INDEX findings_by_life ON drift_findings (life);
    CREATE TABLE drift_checks (state TEXT NOT NULL, address TEXT NOT NULL, time TEXT NOT NULL, PRIMARY KEY (state, address)) WITHOUT ROWID;
    CREATE TABLE last_applies (state TEXT PRIMARY KEY, plan TEXT NOT NULL, unrefreshed_since INTEGER NOT NULL) WITHOUT ROWID;
  `,

  async onEvent({ event }, context) {
    if (!isDriftEvent(event)) return;
    if (event.type === 'DriftChecked') await addCheck(event, context);
    else if (event.type === 'DriftDetected') await addFindings(event, context);
    else await endFindings(event, context);
  },
};
