import { KeyedMutex, type DocumentRef } from '#core';
import { scanInSteps, wasScannedBeside, type ScannedState, type Span } from '#terraform';
import { inSlices } from '../breathing.js';
import { documentKey, type Document, type HashedBytes } from './documents/document.js';
import { readDocument } from './documents/read-document.js';
import type { Match } from './documents/sharing.js';
import { writeDocument } from './documents/write-document.js';
import { FileCache, type CachedFile } from './file-cache.js';
import type { Vault, Vaults } from './vault.js';

/** A stored state file, scanned. */
export interface StateFile {
  readonly document: Document;
  readonly state: ScannedState;
}

function matchesOf(state: ScannedState): Match[] {
  if (state.kind === 'opaque') return [];
  const matches: Match[] = [];
  const add = ({ start, end, previousStart }: Span): void => {
    if (previousStart !== undefined) matches.push({ from: previousStart, to: start, length: end - start });
  };
  state.outputs.forEach(add);
  let next = 0;
  for (const resource of state.resourceSpans.filter(({ previousStart }) => previousStart !== undefined)) {
    state.entries.slice(next, resource.firstEntry).forEach(add);
    add(resource);
    next = resource.firstEntry + resource.entries;
  }
  state.entries.slice(next).forEach(add);
  return matches;
}

/** Reads and writes state files. A reference never changes its meaning, so the cache cannot go stale. */
export class StateFiles {
  private readonly loading = new KeyedMutex();
  private readonly cache = new FileCache();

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
    file.state ??= await this.scan(file.document.bytes, neighbour);
    return { document: file.document, state: file.state };
  }

  private scan(bytes: Buffer, neighbour?: StateFile): Promise<ScannedState> {
    return inSlices(scanInSteps(bytes, { maxDepth: this.maxDepth, previous: neighbour?.state }));
  }

  /** For when a file that is to follow `parent` is about to be received. */
  expectSuccessor(parent: DocumentRef): void {
    this.cache.makeRoom('written', parent);
  }

  /** `scanned` spares a second scan, if it is of these bytes and was made beside this very parent. */
  async store(
    vault: Vault,
    content: HashedBytes,
    parent?: StateFile,
    scanned?: ScannedState,
  ): Promise<StateFile> {
    const isScanned =
      scanned?.bytes === content.bytes &&
      scanned.kind === 'readable' &&
      parent?.state.kind === 'readable' &&
      wasScannedBeside(parent.state, scanned);
    const state = isScanned ? scanned : await this.scan(content.bytes, parent);
    const sharing = parent && { document: parent.document, matches: matchesOf(state) };
    const file = { document: await writeDocument(vault, content, sharing), state };
    this.cache.add(file, 'written');
    return file;
  }

  private fetch(ref: DocumentRef, neighbour?: StateFile): Promise<CachedFile> {
    return this.loading.run(documentKey(ref), async () => {
      const cached = this.cache.get(ref);
      if (cached) return cached;
      this.cache.makeRoom('read', ref);
      const file = {
        document: await readDocument(await this.vaults.forReading(ref.key), ref, neighbour?.document),
      };
      this.cache.add(file, 'read');
      return file;
    });
  }
}
