import { LRUCache } from 'lru-cache';
import type { DocumentRef } from '#core';
import type { ScannedState } from '#terraform';
import { documentKey, type Document } from './documents/document.js';

const CACHE_BYTES = 128 * 1024 * 1024;

/** What a scan adds to a file's memory, roughly, so that many tiny states are bounded too. */
const OVERHEAD_BYTES = 4096;

/** A write and a projection each need a file and its parent. */
const FILES_PER_USE = 2;

type Use = 'written' | 'read';

const groupOf = (use: Use, { key }: DocumentRef): string => `${use}/${key}`;

export interface CachedFile {
  readonly document: Document;
  /** The backend serves bytes without needing a scan. */
  state?: ScannedState;
}

/**
 * Whole files in memory: for each state, the last two written and the last two read. The two kinds are
 * counted apart, so that a pass over old versions never costs the writer its current one.
 */
export class FileCache {
  private readonly recent = new Map<string, string[]>();
  private readonly files = new LRUCache<string, { file: CachedFile; group: string }>({
    maxSize: CACHE_BYTES,
    // Two files always fit, however large.
    sizeCalculation: ({ file }) =>
      Math.min(file.document.bytes.length + OVERHEAD_BYTES, CACHE_BYTES / FILES_PER_USE),
    dispose: ({ group }, key) => {
      const others = this.recent.get(group)?.filter((other) => other !== key) ?? [];
      if (others.length > 0) this.recent.set(group, others);
      else this.recent.delete(group);
    },
  });

  get(ref: DocumentRef): CachedFile | undefined {
    return this.files.get(documentKey(ref))?.file;
  }

  add(file: CachedFile, use: Use): void {
    const key = documentKey(file.document.ref);
    const group = groupOf(use, file.document.ref);
    this.files.set(key, { file, group });
    const keys = [...(this.recent.get(group) ?? []), key];
    this.recent.set(group, keys);
    for (const oldest of keys.slice(0, -FILES_PER_USE)) this.files.delete(oldest);
  }

  /**
   * Drops now what the state's next file will displace, unless that is `needed`. Allocating a large file starts
   * a collection, and a file that is dropped only after it stays in memory until the following one.
   */
  makeRoom(use: Use, needed: DocumentRef): void {
    const keys = this.recent.get(groupOf(use, needed)) ?? [];
    for (const oldest of keys.slice(0, 1 - FILES_PER_USE))
      if (oldest !== documentKey(needed)) this.files.delete(oldest);
  }
}
