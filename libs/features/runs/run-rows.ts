import { sql, type Expression } from 'kysely';
import { fromJson, type Tables } from '#store';
import type { RunHead } from './domain/head.js';
import { runsFromOtherBranches } from './proposals/branches.js';
import type { Provenance } from './provenance.js';
import { db } from './tables.js';

const ids = db.selectFrom('runs').select('id');

export function runWithPlan(tables: Tables, digest: string): string | undefined {
  return tables.get(ids.where('plan_digest', '=', digest).orderBy('position').limit(1))?.id;
}

const provenances = db.selectFrom('runs').select('provenance');

export function provenanceOfRun(tables: Tables, state: string, id: string): Provenance | undefined {
  const row = tables.get(provenances.where('id', '=', id).where('state', '=', state));
  return row && fromJson(row.provenance);
}

/** Of the run that saved a plan file. One that was only given the file records it too, and does not count. */
export function provenanceOfPlan(tables: Tables, digest: string): Provenance | undefined {
  const row = tables.get(
    provenances
      .where('plan_digest', '=', digest)
      .where(sql<boolean>`(command = 'plan' OR provenance ->> '$.continued')`)
      .orderBy('position')
      .limit(1),
  );
  return row && fromJson(row.provenance);
}

/** The state's last run before a position in the log that made a plan through the tap, and whose plan counts. */
export function lastTappedRun(
  tables: Tables,
  state: string,
  before: number,
  except = '',
): string | undefined {
  const planned = ids
    .where('state', '=', state)
    .where('position', '<', before)
    .where('id', '!=', except)
    .where('plan_digest', 'is not', null)
    .where(sql<boolean>`id NOT IN ${runsFromOtherBranches}`);
  return tables.get(
    planned
      .where(sql<boolean>`head ->> '$.job.tapped'`)
      .orderBy('position', 'desc')
      .limit(1),
  )?.id;
}

/** Drift builds on runs, so it tells them what a check found. */
export function noteFindings(tables: Tables, run: string, count: number): void {
  const check = db.updateTable('runs').where((row) => row.and({ id: run, command: 'drift-check' }));
  tables.run(check.set({ effects: sql`json_set(effects, '$.findings', ${count})` }));
}

/** Runs that were recovered or dismissed, newest first. */
export function recoveredRuns(
  tables: Tables,
  state: string,
  query: { except: Expression<{ run: string }>; limit: number },
): string[] {
  const recovered = ids
    .where('state', '=', state)
    .where(sql`head ->> '$.settlement'`, 'in', ['recovered', 'dismissed']);
  return tables.column(
    recovered
      .where(sql<boolean>`id NOT IN ${query.except}`)
      .orderBy('position', 'desc')
      .limit(query.limit),
  );
}

/** The recorded runs of every state that have not ended. */
export function openRuns(tables: Tables): { id: string; head: RunHead }[] {
  return tables
    .all(ids.select('head').where('ended_at', 'is', null))
    .flatMap(({ id, head }) => (head === null ? [] : [{ id, head: fromJson(head) }]));
}
