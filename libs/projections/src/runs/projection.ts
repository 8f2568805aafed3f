import { createHash } from 'node:crypto';
import type { Recorded } from '#core';
import { isRunEvent, isStateEvent, makesVersion, type RunEvent, type StateEvent } from '#domain';
import type { Projection } from '../engine/projection.js';
import type { Sql } from '../engine/sql.js';
import { operationName } from '../states/list-states.js';

type InState<Event> = Event & { readonly state: string };

function projectRunEvent(
  sql: Sql,
  event: InState<Recorded<RunEvent>>,
  position: number,
  head: unknown,
): void {
  const { runId: id, state, actor, time } = event;
  if (event.type === 'RunStarted') {
    sql.run(
      'INSERT INTO runs (position, id, state, actor, started_at) VALUES (?, ?, ?, ?, ?)',
      position,
      id,
      state,
      actor,
      time,
    );
  }
  if (event.type === 'RunStarted' || event.type === 'RunContinued') {
    const { command, engine, git, ciUrl, resumes } = event.data;
    const facts = JSON.stringify({ engine, git, ciUrl, resumes });
    sql.run(
      'UPDATE runs SET command = ?, facts = json_patch(facts, ?), ended_at = NULL WHERE id = ?',
      command,
      facts,
      id,
    );
  } else if (event.type === 'ArtifactStored' && event.data.changes) {
    sql.run('UPDATE runs SET changes = ? WHERE id = ?', JSON.stringify(event.data.changes), id);
  } else if (event.type === 'PlanRecorded') {
    sql.run('UPDATE runs SET plan_digest = ? WHERE id = ?', event.data.digest, id);
  } else if (event.type === 'RunSucceeded' || event.type === 'RunFailed' || event.type === 'RunSettled') {
    sql.run('UPDATE runs SET ended_at = coalesce(ended_at, ?) WHERE id = ?', time, id);
  }
  if (head) sql.run('UPDATE runs SET head = ? WHERE id = ?', JSON.stringify(head), id);
}

/** A plain engine command has no run of its own, so its lock, or its write without one, stands for it. */
function startPlainRun(
  sql: Sql,
  event: InState<Recorded<StateEvent>>,
  position: number,
  command: string,
  version?: string,
): string {
  const hex = createHash('sha256').update(`${event.stream}/${event.revision}`).digest('hex');
  const id = hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
  sql.run(
    'INSERT INTO runs (position, id, state, actor, started_at, command, facts) VALUES (?, ?, ?, ?, ?, ?, ?)',
    ...[
      position,
      id,
      event.state,
      event.actor,
      event.time,
      command,
      JSON.stringify({ engine: version ? { version } : undefined }),
    ],
  );
  return id;
}

function projectStateEvent(sql: Sql, event: InState<Recorded<StateEvent>>, position: number): void {
  const { state, time } = event;
  const [holder] = sql.column<string>('SELECT run FROM run_locks WHERE state = ?', state);
  const endPlainRun = (id: string | undefined, forced: boolean): unknown =>
    sql.run(
      'UPDATE runs SET ended_at = ?, forced = ? WHERE id = ? AND head IS NULL',
      time,
      Number(forced),
      id,
    );

  if (event.type === 'LockAcquired') {
    const { operation, engineVersion } = event.data;
    // A lock that is held by hand names no engine, and is no run.
    const run =
      event.runId ??
      (engineVersion && startPlainRun(sql, event, position, operationName(operation), engineVersion));
    if (run) sql.run('INSERT OR REPLACE INTO run_locks VALUES (?, ?)', state, run);
  } else if (event.type === 'LockReleased' || event.type === 'LockForced') {
    sql.run('DELETE FROM run_locks WHERE state = ?', state);
    endPlainRun(holder, event.type === 'LockForced');
  } else if (event.type === 'RecoveryReported') {
    sql.run(
      'INSERT INTO recoveries VALUES (?, ?, ?, ?)',
      position,
      state,
      event.runId,
      JSON.stringify(event),
    );
  } else if (makesVersion(event)) {
    const { version, engineVersion } = event.data.written;
    let run = event.runId ?? holder;
    if (run === undefined && event.type === 'StateWritten') {
      run = startPlainRun(sql, event, position, 'write', engineVersion);
      endPlainRun(run, false);
    }
    if (run === undefined) return;
    const [commit] = sql.column<string | null>(`SELECT facts ->> '$.git.commit' FROM runs WHERE id = ?`, run);
    sql.run('INSERT INTO run_versions VALUES (?, ?, ?, ?)', state, version, run, commit);
  }
}

export const runsProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE runs (
      position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL, actor TEXT NOT NULL,
      started_at TEXT NOT NULL, ended_at TEXT, command TEXT, facts TEXT NOT NULL DEFAULT '{}', changes TEXT,
      plan_digest TEXT, head TEXT, forced INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX runs_by_state ON runs (state);
    CREATE INDEX runs_by_plan ON runs (plan_digest) WHERE plan_digest IS NOT NULL;
    CREATE INDEX open_runs ON runs (id) WHERE ended_at IS NULL;
    CREATE INDEX unsettled_runs ON runs (state) WHERE head ->> '$.mutatedAt' > head ->> '$.settledAt';
    CREATE TABLE run_locks (state TEXT PRIMARY KEY, run TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE run_versions (
      state TEXT NOT NULL, version INTEGER NOT NULL, run TEXT NOT NULL, git_commit TEXT, PRIMARY KEY (state, version)
    ) WITHOUT ROWID;
    CREATE INDEX run_versions_by_run ON run_versions (run);
    CREATE TABLE recoveries (position INTEGER PRIMARY KEY, state TEXT NOT NULL, run TEXT NOT NULL, event TEXT NOT NULL);
    CREATE INDEX recoveries_by_run ON recoveries (run);
  `,

  onEvent({ event, position, head }, { sql }) {
    if (isRunEvent(event)) projectRunEvent(sql, event, position, head);
    else if (isStateEvent(event)) projectStateEvent(sql, event, position);
  },
};
