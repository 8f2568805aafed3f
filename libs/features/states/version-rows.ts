import { sql, type Expression } from 'kysely';
import type { Authorship } from '#contract';
import { LedgerError } from '#core';
import { fromJson, precompiled, type Tables } from '#store';
import {
  POSSIBLE_APPLIES,
  APPLY_OPERATION,
  operationName,
  type VersionEvent,
  type VersionFacts,
} from './domain/events.js';
import { db, type VersionRow } from './tables.js';

const versionRow = precompiled(({ state, version }: { state: string; version: number }) =>
  db.selectFrom('versions').selectAll().where('state', '=', state).where('version', '=', version),
);

export function rowOfVersion(tables: Tables, state: string, version: number): VersionRow {
  const row = tables.get(versionRow({ state, version }));
  if (row) return row;
  throw new LedgerError('not-found', 'unknown_version', `${state} has no version ${version}.`, {
    remedy: 'List its versions with: tfledger versions',
  });
}

export function authorshipOf({ version, time, event, run, git_commit }: VersionRow): Authorship {
  const { type, actor, data } = fromJson(event);
  const copy = type === 'StateCopied' ? data.copy : undefined;
  const operation = data.operation === undefined ? undefined : operationName(data.operation);
  return {
    version,
    time,
    actor,
    copied: copy && { by: copy.by, timeKnown: copy.listed !== undefined },
    who: data.who,
    operation,
    runId: run ?? undefined,
    commit: git_commit ?? undefined,
  };
}

export function authorOf(tables: Tables, state: string, version: number): Authorship {
  return authorshipOf(rowOfVersion(tables, state, version));
}

const newestFirst = db.selectFrom('versions').orderBy('version', 'desc').limit(1);

/** The newest version whose objects are projected. */
export function lastReadable(
  tables: Tables,
  state: string,
  upTo = Number.MAX_SAFE_INTEGER,
): VersionFacts | undefined {
  const row = tables.get(
    newestFirst
      .select('event')
      .where('state', '=', state)
      .where('version', '<=', upTo)
      .where('objects', 'is not', null),
  );
  return row && fromJson(row.event).data.written;
}

const opaqueUpTo = precompiled(({ state, version }: { state: string; version: number }) =>
  newestFirst
    .select('version')
    .where('state', '=', state)
    .where('version', '<=', version)
    .where('objects', 'is', null),
);

export function lastOpaqueVersion(tables: Tables, state: string, version: number): number | undefined {
  return tables.get(opaqueUpTo({ state, version }))?.version;
}

/** The newest version at a position in the log. */
export function versionAtPosition(
  tables: Tables,
  state: string,
  position: number,
): Pick<VersionRow, 'version' | 'time' | 'position'> | undefined {
  return tables.get(
    newestFirst
      .select(['version', 'time', 'position'])
      .where('state', '=', state)
      .where('position', '<=', position),
  );
}

/** A file imported over versions that were written here became current when it was imported, whatever its own time. */
export function versionAtTime(tables: Tables, state: string, time: string | undefined): number | undefined {
  const firstWritten = db
    .selectFrom('versions')
    .select(({ fn }) => fn.min('version').as('first'))
    .where('state', '=', state)
    .where(sql`event ->> '$.type'`, '<>', 'StateImported');
  let newest = newestFirst.select('version').where('state', '=', state);
  if (time !== undefined)
    newest = newest.where(
      sql`iif(version > ${firstWritten} AND event ->> '$.type' = 'StateImported', event ->> '$.time', time)`,
      '<=',
      time,
    );
  return tables.get(newest)?.version;
}

/** The version that was newest at a time or is now, or 0, and whether the state had been deleted by then. */
export function versionThen(
  tables: Tables,
  state: string,
  time: string | undefined,
): { version: number; deleted: boolean } {
  const version = versionAtTime(tables, state, time) ?? 0;
  const deletedAt = version > 0 ? rowOfVersion(tables, state, version).deleted_at : null;
  return { version, deleted: deletedAt !== null && deletedAt <= (time ?? deletedAt) };
}

export function versionWithDigest(tables: Tables, state: string, digest: string): number | undefined {
  return tables.get(
    db
      .selectFrom('versions')
      .select('version')
      .where((row) => row.and({ digest, state })),
  )?.version;
}

/** Few have the same, so the newest few are enough. */
const MAX_WITH_ONE_SERIAL = 10;

export function versionsWithSerial(
  tables: Tables,
  state: string,
  lineage?: string,
  serial?: string,
): VersionFacts[] {
  const rows = newestFirst
    .select('event')
    .where('state', '=', state)
    .where(sql`event ->> '$.data.written.serial'`, 'is', serial ?? null)
    .where(sql`event ->> '$.data.written.lineage'`, 'is', lineage ?? null);
  return tables
    .column(rows.clearLimit().limit(MAX_WITH_ONE_SERIAL))
    .map((event) => fromJson(event).data.written);
}

const IS_OUTSIDE = sql<boolean>`event ->> '$.type' = 'StateCopied'`;

/** The versions that applies wrote, or may have written, from a time up to a version, newest first. */
export function appliedSince(
  tables: Tables,
  state: string,
  time: string,
  upTo: number,
  limit: number,
): Pick<VersionRow, 'version' | 'run'>[] {
  return tables.all(
    newestFirst
      .select(['version', 'run'])
      .where('state', '=', state)
      .where('version', '<=', upTo)
      .where('time', '>=', time)
      .where(
        sql`coalesce(event ->> '$.data.operation', iif(${IS_OUTSIDE} AND version > 1, ${APPLY_OPERATION}, NULL))`,
        'in',
        POSSIBLE_APPLIES,
      )
      .clearLimit()
      .limit(limit),
  );
}

export function countUnapprovedVersions(tables: Tables, state: string, since: string): number {
  const flagged = db.selectFrom('versions').select('version').where('state', '=', state);
  return tables.all(flagged.where('flagged_at', '>', since)).length;
}

export function versionsOfRun(tables: Tables, run: string): number[] {
  return tables.column(db.selectFrom('versions').select('version').where('run', '=', run).orderBy('version'));
}

/** For a subquery in another feature: the runs that wrote these versions. */
export function runsOfVersions(
  state: string,
  versions: Expression<{ version: number }>,
): Expression<{ run: string }> {
  return db
    .selectFrom('versions')
    .select('run')
    .where('state', '=', state)
    .where('run', 'is not', null)
    .where(sql<boolean>`version IN ${versions}`)
    .$narrowType<{ run: string }>();
}

/** What made a version. */
export function originOfVersion(
  tables: Tables,
  state: string,
  version: number,
): { time: string; event: VersionEvent; run: string | null } {
  const { time, event, run } = rowOfVersion(tables, state, version);
  return { time, event: fromJson(event), run };
}

/**
 * When the last of these versions was made. With `by`, the last that was made under one of those operations, and by
 * none of those runs.
 */
export function lastWrittenAt(
  tables: Tables,
  state: string,
  versions: Expression<{ version: number }>,
  by?: { readonly operations: readonly string[]; readonly exceptRuns: Expression<{ run: string }> },
): string | undefined {
  let query = db
    .selectFrom('versions')
    .select(({ fn }) => fn.max<string | null>('time').as('time'))
    .where('state', '=', state)
    .where(sql<boolean>`version IN ${versions}`)
    // Such a version's time is only when it was found.
    .where(sql<boolean>`NOT (${IS_OUTSIDE} AND event -> '$.data.copy.listed' IS NULL)`);
  if (by)
    query = query
      .where(sql`event ->> '$.data.operation'`, 'in', by.operations)
      .where(sql<boolean>`(run IS NULL OR run NOT IN ${by.exceptRuns})`);
  return tables.get(query)?.time ?? undefined;
}
