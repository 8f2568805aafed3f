import { createHash } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { finish, hasCode, LedgerError, messageOf } from '#core';
import { readImportable } from '#terraform';

/** The most that any server can be set to take; the server applies its own, lower limits. */
const MAX_DEPTH = 1000;

export interface ImportFile {
  readonly path: string;
  readonly time: Date;
  readonly sha256: string;
  readonly serial: bigint;
  readonly lineage: string;
}

async function pathsIn(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const entries = await readdir(path, { withFileTypes: true });
  return entries
    .filter((entry) => !entry.isDirectory() && !entry.name.startsWith('.'))
    .map(({ name }) => join(path, name));
}

async function inspect(path: string): Promise<ImportFile> {
  const stats = await stat(path);
  if (!stats.isFile()) {
    throw new LedgerError('invalid', 'not_a_file', 'It is a pipe or a device.', {
      remedy: 'Save it to a file first.',
    });
  }
  const { bytes, serial = '0', lineage = '' } = finish(readImportable(await readFile(path), MAX_DEPTH));
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  return { path, time: stats.mtime, sha256, serial: BigInt(serial), lineage };
}

/** Runs a step on one file, and names the file if it fails. */
export async function about<Result>(path: string, step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (error) {
    if (error instanceof LedgerError)
      throw new LedgerError(error.kind, error.code, `${path}: ${error.message}`, error);
    const message = hasCode(error, 'ENOENT') ? 'There is no such file.' : messageOf(error);
    throw new LedgerError('invalid', 'unreadable_file', `${path}: ${message}`, { remedy: 'Check the path.' });
  }
}

/** By serial within a lineage. Lineages follow one another by their newest file, so the latest becomes current. */
export function inHistoryOrder<File extends ImportFile>(files: readonly File[]): File[] {
  const ends = new Map<string, number>();
  for (const { lineage, time } of files) ends.set(lineage, Math.max(ends.get(lineage) ?? 0, time.getTime()));
  const ordered = files.toSorted(
    (a, b) =>
      (ends.get(a.lineage) ?? 0) - (ends.get(b.lineage) ?? 0) ||
      a.lineage.localeCompare(b.lineage) ||
      Number(a.serial - b.serial) ||
      a.time.getTime() - b.time.getTime() ||
      a.path.localeCompare(b.path),
  );
  const seen = new Set<string>();
  return ordered.filter(({ sha256 }) => !seen.has(sha256) && seen.add(sha256));
}

/** Checks every file before any is sent, so that one bad file changes nothing. A directory stands for its files. */
export async function readImportFiles(paths: readonly string[]): Promise<ImportFile[]> {
  const files: ImportFile[] = [];
  for (const given of paths) {
    for (const path of await about(given, () => pathsIn(given)))
      files.push(await about(path, () => inspect(path)));
  }
  if (files.length > 0) return inHistoryOrder(files);
  throw new LedgerError('invalid', 'nothing_to_import', 'There are no files to import.', {
    remedy: 'Name state files, or a directory of them.',
  });
}
