import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '#bus';
import type { AtQuery, Page, VersionSummary } from '#contract';
import { jsonNumber, LedgerError, parseTime } from '#core';
import type { Opened, RawRead, StateReader } from '#redaction';
import { fromJson, requireIntact, type StateFile } from '#store';
import type { ReadableState } from '#terraform';
import type { VersionFacts } from './domain/events.js';
import { db } from './tables.js';
import { authorshipOf, rowOfVersion, versionAtTime } from './version-rows.js';

export interface ReadableVersion extends StateFile {
  readonly version: number;
  readonly state: ReadableState;
}

export function listVersions(reader: StateReader, paging: Paging): Promise<Page<VersionSummary>> {
  const rows = reader.tables.all(
    db
      .selectFrom('versions')
      .selectAll()
      .where('state', '=', reader.state)
      .where('version', '>', cursorNumber(paging))
      .orderBy('version')
      .limit(paging.limit + 1),
  );
  return mapPageInTurn(
    pageOf(rows, paging, (row) => row.version),
    async (row) => {
      const event = fromJson(row.event);
      const { type, data } = event;
      const { serial, lineage, engineVersion, size, opaque } = data.written;
      return {
        ...authorshipOf(row),
        event: type,
        serial: serial === undefined ? undefined : jsonNumber(serial),
        ...{ lineage, engineVersion, size, opaque },
        objects: row.objects ?? undefined,
        changes: row.changes === null ? undefined : fromJson(row.changes),
        outputChanges: row.output_changes ?? undefined,
        rolledBackTo: event.type === 'StateRolledBack' ? event.data.to : undefined,
        unapproved: row.flagged_at !== null || undefined,
        note: await reader.note(data.note),
      };
    },
  );
}

function newestVersion({ tables, state, now }: StateReader, at: string | undefined): number {
  const time = at === undefined ? undefined : parseTime(at, now);
  const version = versionAtTime(tables, state, time);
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

const isVersionNumber = (at = ''): boolean => /^\d{1,15}$/.test(at);

/** Whether `at` names the empty state: version 0, or a time at which there was no version yet. */
export function isBeforeFirstVersion({ tables, state, now }: StateReader, at: string): boolean {
  return isVersionNumber(at)
    ? Number(at) === 0
    : versionAtTime(tables, state, parseTime(at, now)) === undefined;
}

/** `at` is a version, a time or an age; without it, the newest version. */
export function findVersion(reader: StateReader, at?: string): VersionFacts {
  const version = isVersionNumber(at) ? Number(at) : newestVersion(reader, at);
  return fromJson(rowOfVersion(reader.tables, reader.state, version).event).data.written;
}

/** A mirrored state without a version, as one that OpenTofu encrypts, is empty only if its backend was seen to be. */
export function requireCopied(state: string, mirror: { readonly checkedAt?: string } | undefined): void {
  if (mirror && !mirror.checkedAt)
    throw new LedgerError(
      'conflict',
      'state_opaque',
      `No version of ${state} has been copied from its backend.`,
    );
}

/** For an answer about a version's structure. It fails for an opaque one, which must never pass for empty. */
export async function inspectVersion(
  reader: StateReader,
  at?: string,
  neighbour?: StateFile,
): Promise<ReadableVersion> {
  const { version, document: ref } = findVersion(reader, at);
  const { document, state } = await reader.inspect(({ files }) => files.load(ref, neighbour));
  // A higher limit can make a version readable whose secrets were never learnt.
  const isProjected = rowOfVersion(reader.tables, reader.state, version).objects !== null;
  if (state.kind === 'readable' && isProjected) return { version, document, state };
  if (state.kind === 'readable') requireIntact(reader.tables, reader.state);
  const detail = state.kind === 'opaque' ? state.detail : 'It could not be read when it was stored.';
  throw new LedgerError(
    'conflict',
    'state_opaque',
    `Version ${version} of ${reader.state} is opaque. ${detail}`,
    {
      remedy: `Get its bytes with: tfledger export --at ${version}`,
    },
  );
}

/** Fails as `inspectVersion` does, for an answer that comes from the version's rows. */
export async function requireReadable(reader: StateReader, version: number): Promise<void> {
  if (rowOfVersion(reader.tables, reader.state, version).objects === null)
    await inspectVersion(reader, String(version));
  requireIntact(reader.tables, reader.state);
}

/** As `inspectVersion`, for an answer that shows values. */
export async function openVersion(
  reader: StateReader,
  at?: string,
  read?: RawRead['data'],
  neighbour?: StateFile,
): Promise<Opened<ReadableVersion>> {
  const found = await inspectVersion(reader, at, neighbour);
  return reader.open(() => found, read && { via: read.via, version: found.version, address: read.address });
}

export async function exportVersion(reader: StateReader, { at }: AtQuery): Promise<Buffer> {
  const { version, document } = findVersion(reader, at);
  return (await reader.openRaw(({ files }) => files.document(document), { via: 'export', version })).bytes;
}
