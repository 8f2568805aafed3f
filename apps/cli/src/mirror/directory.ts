import { createHash } from 'node:crypto';
import { createReadStream, type Dirent } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join, relative, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { LRUCache } from 'lru-cache';
import { groupBy, hasCode, LedgerError, messageOf } from '#core';
import { fileLocation } from '#terraform';
import { inHistoryOrder, type ImportFile } from '../import-files.js';
import { nameOfFile } from './names.js';
import { changedMeanwhile, type History, type Source, type StoredVersion } from './source.js';

const IGNORED_FOLDERS = ['.terraform', '.git'];
const MAX_DEPTH = 100;
const REWRITE_MS = 1000;
const MAX_CACHED_FILES = 50_000;

/** The engine writes `.backup` at an apply, and `.SECONDS.backup` at a `state` command. */
const STATE_FILE = /^(.+\.tfstate)(?:(?:\.\d+)?\.backup)?$/s;
const NO_BACKEND_HAS = /^(errored|recovered-[\da-f]{8})\.tfstate$/;

type StateFile = ImportFile & { readonly size: number };

function failureOf(error: unknown): LedgerError {
  if (hasCode(error, 'EACCES', 'EPERM'))
    return new LedgerError('invalid', 'source_denied', 'This user may not read it.', {
      remedy: 'Check its owner and mode.',
    });
  if (hasCode(error, 'ENOENT')) return changedMeanwhile();
  return new LedgerError('unavailable', 'source_unavailable', `It cannot be read: ${messageOf(error)}`);
}

const sha256Of = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');

/** Local states, with their backups as older versions. A version's id is its hash, so it is known again as a backup. */
export class Directory implements Source {
  readonly url: string;
  readonly server = hostname();
  private readonly files = new LRUCache<string, StateFile>({
    maxSize: MAX_CACHED_FILES,
    sizeCalculation: () => 1,
  });

  constructor(
    private readonly root: string,
    private readonly roots: readonly string[],
  ) {
    this.url = fileLocation(root);
  }

  /** A run knows its directory by its real path. */
  static async open(path: string, roots: readonly string[]): Promise<Directory> {
    const stats = await stat(path).catch(() => undefined);
    if (stats?.isDirectory()) return new Directory(await realpath(path), roots);
    throw new LedgerError('invalid', 'bad_source', `${path} is not a directory.`, {
      remedy: 'Name the directory that holds the states, or a bucket as s3://BUCKET[/PREFIX].',
    });
  }

  histories(): AsyncIterable<History> {
    return this.walk(this.root, 0);
  }

  covers(location: string): boolean {
    const isIgnored = location
      .slice(this.url.length)
      .split(sep)
      .some((part) => IGNORED_FOLDERS.includes(part));
    return (
      location.startsWith(fileLocation(join(this.root, sep))) && location.endsWith('.tfstate') && !isIgnored
    );
  }

  async historyAt(location: string): Promise<History | undefined> {
    const path = location.slice(fileLocation('').length);
    const siblings = await readdir(dirname(path)).catch((error: unknown): string[] => {
      if (hasCode(error, 'ENOENT')) return [];
      throw failureOf(error);
    });
    const own = siblings.filter((name) => (STATE_FILE.exec(name)?.[1] ?? name) === basename(path));
    return own.includes(basename(path)) ? this.historyOf(path, own) : undefined;
  }

  async read(_key: string, { id, handle = '' }: StoredVersion, length?: number): Promise<Buffer> {
    const reading =
      length === undefined ? readFile(handle) : buffer(createReadStream(handle, { end: length - 1 }));
    const bytes = await reading.catch((error: unknown) => Promise.reject(failureOf(error)));
    if (length === undefined && sha256Of(bytes) !== id) throw changedMeanwhile();
    return bytes;
  }

  private async *walk(folder: string, depth: number): AsyncGenerator<History> {
    let entries: Dirent[];
    try {
      if (depth > MAX_DEPTH) throw new Error(`it is more than ${MAX_DEPTH} folders deep`);
      entries = (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      if (depth === 0)
        throw new LedgerError('invalid', 'bad_source', `${folder} cannot be read: ${messageOf(error)}`);
      if (!hasCode(error, 'ENOENT')) yield { ...this.blank(folder), obstacle: failureOf(error) };
      return;
    }
    const files = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
    for (const [state, names] of groupBy(files, (name) => STATE_FILE.exec(name)?.[1]))
      if (state !== undefined) yield await this.historyOf(join(folder, state), names);
    // A link to a folder is not followed: its states have their real paths elsewhere.
    for (const entry of entries)
      if (entry.isDirectory() && !IGNORED_FOLDERS.includes(entry.name))
        yield* this.walk(join(folder, entry.name), depth + 1);
  }

  private blank(path: string): History {
    const name = nameOfFile(relative(this.root, path).split(sep).join('/'), basename(this.root), this.roots);
    return { location: fileLocation(path), key: path, name, versions: [], locks: [] };
  }

  private async historyOf(path: string, names: readonly string[]): Promise<History> {
    const refused = (code: string, reason: string): History => ({
      ...this.blank(path),
      obstacle: new LedgerError('invalid', code, reason, { remedy: 'To keep it, use "tfledger import".' }),
    });
    if (!names.includes(basename(path))) return refused('only_backups', 'Only its backup is left.');
    if (NO_BACKEND_HAS.test(basename(path)))
      return refused('unsaved_state', 'It is a state that its backend did not get.');
    try {
      const current = await this.inspect(path);
      // The engine empties the file before it writes it.
      if (current.size === 0 && Math.abs(Date.now() - current.time.getTime()) < REWRITE_MS)
        throw changedMeanwhile();
      const backups: StateFile[] = [];
      for (const name of names)
        if (name !== basename(path)) backups.push(await this.inspect(join(dirname(path), name)));
      const older = inHistoryOrder(
        backups.filter(({ sha256, size }) => sha256 !== current.sha256 && size > 0),
      );
      // A backup was made when its version was replaced, which is as near as anything tells when that was written.
      const versions = [...older, current].map(({ sha256, size, time, path: handle }) => ({
        ...{ id: sha256, size, handle },
        time: (time < current.time ? time : current.time).toISOString(),
      }));
      return { ...this.blank(path), versions };
    } catch (error) {
      return { ...this.blank(path), obstacle: error instanceof LedgerError ? error : failureOf(error) };
    }
  }

  /** Holds no more than a chunk of the file, whatever it is. */
  private async inspect(path: string): Promise<StateFile> {
    const stats = await stat(path);
    if (!stats.isFile()) throw new LedgerError('invalid', 'not_a_file', `${basename(path)} is not a file.`);
    const signature = [path, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(' ');
    const cached = this.files.get(signature);
    if (cached) return cached;

    const hash = createHash('sha256');
    let start: string | undefined;
    for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
      hash.update(chunk);
      start ??= chunk.toString('latin1', 0, 4096);
    }
    const serial = BigInt(/"serial"\s*:\s*(\d+)/.exec(start ?? '')?.[1] ?? 0);
    const lineage = /"lineage"\s*:\s*"([^"]*)"/.exec(start ?? '')?.[1] ?? '';
    const file = { path, size: stats.size, time: stats.mtime, sha256: hash.digest('hex'), serial, lineage };
    this.files.set(signature, file);
    return file;
  }
}
