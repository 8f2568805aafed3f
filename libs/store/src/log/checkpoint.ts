import { createHash } from 'node:crypto';
import { LedgerError } from '#core';
import type { NewRecord } from './port.js';

/** The length and hash of a log's beginning. It holds no position, so it is the same on every store. */
export interface Checkpoint {
  readonly events: number;
  /** SHA-256, in hex, over the records' chain hashes in commit order. */
  readonly hash: string;
}

export class RollingHash {
  private readonly sha256 = createHash('sha256');
  events = 0;

  add({ hash }: NewRecord): void {
    this.sha256.update(hash);
    this.events++;
  }

  checkpoint(): Checkpoint {
    return { events: this.events, hash: this.sha256.copy().digest('hex') };
  }
}

export function formatCheckpoint({ events, hash }: Checkpoint): string {
  return `${events}:${hash}`;
}

export function parseCheckpoint(text: string): Checkpoint {
  const [, events, hash] = /^(\d{1,15}):([0-9a-f]{64})$/.exec(text.trim().toLowerCase()) ?? [];
  if (events && hash) return { events: Number(events), hash };
  throw new LedgerError(
    'invalid',
    'bad_checkpoint',
    'The checkpoint is not a count, a colon and 64 hex digits.',
    {
      remedy: 'Pass the whole line that tfledger checkpoint printed.',
    },
  );
}
