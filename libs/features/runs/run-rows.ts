import { sql, type Expression } from 'kysely';
import type { QueryOptions } from '#bus';
import { fromJson, partitionsOfStreams, precompiled, SET_ASIDE, type Tables } from '#store';
import { runStream } from './domain/events.js';
import type { RunHead } from './domain/head.js';
import { runsFromOtherBranches } from './proposals/branches.js';
import type { Provenance } from './provenance.js';
import { db } from './tables.js';

const ids = db.selectFrom('runs').select('id');

/**
 * For a reader of the run that an id or its start names. A plain command's id is known only once its state is
 * projected, so one that fits no run has it wait for all that can be.
 */
export const OF_RUN: QueryOptions = {
  concerns({ id }) {
    const prefix = id.trim().toLowerCase();
    const projected = db
      .selectFrom('runs')
      .select('state')
      .where((row) => row.between('id', prefix, `${prefix}z`));
    const started = partitionsOfStreams(runStream(prefix));
    return sql`(name IN ${started} OR name IN ${projected}
      OR NOT EXISTS ${started} AND NOT EXISTS ${projected} AND NOT ${SET_ASIDE})`;
  },
};

/** By this the index knows a plan's state, whether or not that is projected. */
export const aliasOfPlan = (digest: string): string => `plan:${digest}`;

export function runWithPlan(tables: Tables, state: string, digest: string): string | undefined {
  const planned = ids.where((row) => row.and({ plan_digest: digest, state }));
  return tables.get(planned.orderBy('position').limit(1))?.id;
}

/** The newest of a state's runs whose plan someone has approved or rejected. */
export function reviewedRuns(tables: Tables, state: string, limit: number): string[] {
  const reviewed = ids.where('state', '=', state).where(sql`head -> '$.verdicts'`, 'is not', null);
  return tables.column(reviewed.orderBy('position', 'desc').limit(limit));
}

/** The newest of a state's recorded applies that succeeded and had no targets. A saved plan's run may have begun long before. */
export function wholeApplies(tables: Tables, state: string, limit: number): string[] {
  const applies = ids
    .where((row) => row.and({ state, command: 'apply' }))
    .where(sql`head ->> '$.ending.outcome'`, '=', 'succeeded')
    .where(sql`head -> '$.base'`, 'is not', null)
    .where(sql<boolean>`NOT effects ->> '$.targeted'`);
  return tables.column(applies.orderBy('ended_at', 'desc').limit(limit));
}

const provenances = db.selectFrom('runs').select('provenance');

export function provenanceOfRun(tables: Tables, state: string, id: string): Provenance | undefined {
  const row = tables.get(provenances.where('id', '=', id).where('state', '=', state));
  return row && fromJson(row.provenance);
}

/** Of the run that saved a plan file. One that was only given the file records it too, and does not count. */
export function provenanceOfPlan(tables: Tables, state: string, digest: string): Provenance | undefined {
  const row = tables.get(
    provenances
      .where((row) => row.and({ plan_digest: digest, state }))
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

/** The state's last run that saved a plan which counts, of those that began by a time. */
export function lastPlannedRun(
  tables: Tables,
  state: string,
  upTo: string | undefined,
): { id: string; started_at: string } | undefined {
  const planned = ids
    .select('started_at')
    .where('state', '=', state)
    .where('plan_digest', 'is not', null)
    .where(sql<boolean>`id NOT IN ${runsFromOtherBranches}`)
    .$if(upTo !== undefined, (all) => all.where('started_at', '<=', upTo ?? ''));
  return tables.get(planned.orderBy('position', 'desc').limit(1));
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

const openRunOf = precompiled(({ state }: { state: string }) =>
  ids.where('ended_at', 'is', null).where('state', '=', state).where('head', 'is not', null).limit(1),
);

export function hasOpenRun(tables: Tables, state: string): boolean {
  return tables.get(openRunOf({ state })) !== undefined;
}

/** The recorded runs of every state that have not ended. */
export function openRuns(tables: Tables): { id: string; head: RunHead }[] {
  return tables
    .all(ids.select('head').where('ended_at', 'is', null))
    .flatMap(({ id, head }) => (head === null ? [] : [{ id, head: fromJson(head) }]));
}

const headOf = precompiled(({ id }: { id: string }) =>
  db.selectFrom('runs').select('head').where('id', '=', id),
);

/** For a projection: the head as of the event in hand, where the stream's may be further on. */
export function projectedRunHead(tables: Tables, id: string): RunHead | null {
  const stored = tables.get(headOf({ id }))?.head;
  return stored ? fromJson(stored) : null;
}
