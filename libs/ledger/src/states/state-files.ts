import { LRUCache } from 'lru-cache';
import { KeyedMutex } from '#core';
import type { DocumentRef } from '#domain';
import {
  documentKey,
  readDocument,
  writeDocument,
  type Document,
  type HashedBytes,
  type Match,
  type Vault,
  type Vaults,
} from '#payloads';
import { scanState, type ScannedState } from '#terraform';

const CACHE_BYTES = 128 * 1024 * 1024;

/** What a scan adds to a file's memory, roughly, so that many tiny states are bounded too. */
const OVERHEAD_BYTES = 4096;

/** A stored state file, scanned. */
export interface StateFile {
  readonly document: Document;
  readonly state: ScannedState;
}

interface CachedFile {
  readonly document: Document;
  /** The backend serves bytes without needing a scan. */
  state?: ScannedState;
}

function matchesOf(state: ScannedState): Match[] {
  if (state.kind === 'opaque') return [];
  const matches: Match[] = [];
  for (const { start, end, previousStart } of [...state.outputs, ...state.entries]) {
    if (previousStart !== undefined) matches.push({ from: previousStart, to: start, length: end - start });
  }
  return matches;
}

/** Reads and writes state files. A reference never changes its meaning, so the cache cannot go stale. */
export class StateFiles {
  private readonly loading = new KeyedMutex();
  private readonly cache = new LRUCache<string, CachedFile>({
    maxSize: CACHE_BYTES,
    // Two files always fit, however large: a write and a projection each need a file and its parent.
    sizeCalculation: ({ document }) => Math.min(document.bytes.length + OVERHEAD_BYTES, CACHE_BYTES / 2),
  });

  constructor(
    private readonly vaults: Vaults,
    private readonly maxDepth: number,
  ) {}

  async document(ref: DocumentRef): Promise<Document> {
    return (await this.fetch(ref)).document;
  }

  /** A `neighbour` in the same history makes this cost in proportion to the difference. */
  async load(ref: DocumentRef, neighbour?: StateFile): Promise<StateFile> {
    const file = await this.fetch(ref, neighbour);
    file.state ??= this.scan(file.document.bytes, neighbour);
    return { document: file.document, state: file.state };
  }

  scan(bytes: Buffer, neighbour?: StateFile): ScannedState {
    return scanState(bytes, { maxDepth: this.maxDepth, previous: neighbour?.state });
  }

  async store(vault: Vault, content: HashedBytes, parent?: StateFile): Promise<StateFile> {
    const state = this.scan(content.bytes, parent);
    const sharing = parent && { document: parent.document, matches: matchesOf(state) };
    const file = { document: await writeDocument(vault, content, sharing), state };
    this.cache.set(documentKey(file.document.ref), file);
    return file;
  }

  private fetch(ref: DocumentRef, neighbour?: StateFile): Promise<CachedFile> {
    const key = documentKey(ref);
    return this.loading.run(key, async () => {
      const file = this.cache.get(key) ?? {
        document: await readDocument(await this.vaults.forReading(ref.key), ref, neighbour?.document),
      };
      this.cache.set(key, file);
      return file;
    });
  }
}
