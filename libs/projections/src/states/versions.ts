import type { Authorship, Page, VersionSummary } from '#contract';
import { jsonNumber, LedgerError, parseTime, type Recorded } from '#core';
import type { VersionEvent, VersionFacts } from '#domain';
import type { StateFile } from '#ledger';
import type { ReadableState } from '#terraform';
import { requireIntact } from '../engine/project-record.js';
import type { Sql } from '../engine/sql.js';
import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { operationName, tablesFor } from './list-states.js';

interface VersionRow {
  readonly version: number;
  readonly time: string;
  readonly event: string;
  readonly objects: number | null;
  readonly changes: string | null;
  readonly run: string | null;
  readonly git_commit: string | null;
}

const VERSIONS = 'SELECT * FROM versions LEFT JOIN run_versions USING (state, version)';

export interface ReadableVersion extends StateFile {
  readonly version: number;
  readonly state: ReadableState;
}

function eventOf(row: VersionRow): Recorded<VersionEvent> {
  return JSON.parse(row.event) as Recorded<VersionEvent>;
}

function authorshipOf(row: VersionRow): Authorship {
  const { actor, data } = eventOf(row);
  const operation = data.operation === undefined ? undefined : operationName(data.operation);
  return {
    version: row.version,
    time: row.time,
    actor,
    who: data.who,
    operation,
    runId: row.run ?? undefined,
    commit: row.git_commit ?? undefined,
  };
}

function rowOf(sql: Sql, state: string, version: number): VersionRow {
  const row = sql.get<VersionRow>(`${VERSIONS} WHERE state = ? AND version = ?`, state, version);
  if (row) return row;
  throw new LedgerError('not-found', 'unknown_version', `${state} has no version ${version}.`, {
    remedy: 'List its versions with: tfledger versions',
  });
}

export function authorOf(sql: Sql, state: string, version: number): Authorship {
  return authorshipOf(rowOf(sql, state, version));
}

async function summaryOf(models: ReadModels, state: string, row: VersionRow): Promise<VersionSummary> {
  const { type, data } = eventOf(row);
  const { serial, lineage, engineVersion, size, opaque } = data.written;
  return {
    ...authorshipOf(row),
    event: type,
    serial: serial === undefined ? undefined : jsonNumber(serial),
    lineage,
    engineVersion,
    size,
    opaque,
    objects: row.objects ?? undefined,
    changes: row.changes === null ? undefined : (JSON.parse(row.changes) as VersionSummary['changes']),
    note: await models.note(state, data.note),
  };
}

export async function listVersions(
  models: ReadModels,
  request: StateRequest,
  paging: Paging,
): Promise<Page<VersionSummary>> {
  const rows = (await tablesFor(models, request)).all<VersionRow>(
    `${VERSIONS} WHERE state = ? AND version > ? ORDER BY version LIMIT ?`,
    request.state,
    cursorNumber(paging),
    paging.limit + 1,
  );
  const page = pageOf(rows, paging, (row) => row.version);
  return mapPageInTurn(page, (row) => summaryOf(models, request.state, row));
}

/** A file imported over versions that were written here became current when it was imported, whatever its own time. */
function newestVersion(sql: Sql, state: string, time: string | undefined): number {
  const [version] = sql.column<number>(
    `SELECT version FROM versions WHERE state = @state AND (@time IS NULL OR @time >= iif(
       version > (SELECT min(version) FROM versions WHERE state = @state AND event ->> '$.type' <> 'StateImported'),
       event ->> '$.time', time))
     ORDER BY version DESC LIMIT 1`,
    { state, time },
  );
  if (version !== undefined) return version;
  throw new LedgerError(
    'not-found',
    'unknown_version',
    `${state} has no version ${time ? `as old as ${time}` : 'yet'}.`,
    {
      remedy: time ? 'List its versions with: tfledger versions' : 'Run an apply, or: tfledger import FILE',
    },
  );
}

/** `at` is a version, a time or an age; without it, the newest version. */
export async function findVersion(
  models: ReadModels,
  request: StateRequest,
  at?: string,
): Promise<VersionFacts> {
  const sql = await tablesFor(models, request);
  const version = /^\d{1,15}$/.test(at ?? '')
    ? Number(at)
    : newestVersion(sql, request.state, at === undefined ? undefined : parseTime(at, models.ledger.clock()));
  return eventOf(rowOf(sql, request.state, version)).data.written;
}

/** Fails for an opaque version, which must never pass for an empty one. */
export async function loadVersion(
  models: ReadModels,
  request: StateRequest,
  at?: string,
  neighbour?: StateFile,
): Promise<ReadableVersion> {
  const { version, document: ref } = await findVersion(models, request, at);
  const { document, state } = await models.ledger.files.load(ref, neighbour);
  const sql = await models.current();
  // A higher limit can make a version readable whose secrets were never learnt.
  const isProjected = rowOf(sql, request.state, version).objects !== null;
  if (state.kind === 'readable' && isProjected) return { version, document, state };
  if (state.kind === 'readable') requireIntact(sql, request.state);
  const detail = state.kind === 'opaque' ? state.detail : 'It could not be read when it was stored.';
  throw new LedgerError(
    'conflict',
    'state_opaque',
    `Version ${version} of ${request.state} is opaque. ${detail}`,
    {
      remedy: `Get its bytes with: tfledger export --at ${version}`,
    },
  );
}

export async function versionWithDigest(
  models: ReadModels,
  state: string,
  digest: string,
): Promise<number | undefined> {
  const sql = await models.current();
  return sql.column<number>(
    'SELECT version FROM versions INDEXED BY versions_by_digest WHERE digest = ? AND state = ?',
    digest,
    state,
  )[0];
}

export async function exportVersion(models: ReadModels, request: StateRequest, at?: string): Promise<Buffer> {
  const { version, document } = await findVersion(models, request, at);
  const { bytes } = await models.ledger.files.document(document);
  await models.ledger.states.recordRawRead(request.state, request.caller, { via: 'export', version });
  return bytes;
}
