import { Semaphore } from 'async-mutex';
import { LedgerError } from '#core';

/** Bodies up to this size never wait, so locks and heartbeats pass however many uploads there are. */
export const SMALL_BODY_BYTES = 256 * 1024;

const MAX_WAITING = 1000;

/** The semaphore counts down through its whole value at every release, so it must not count bytes. */
const UNITS = 1024;

/** One request's part of the budget. */
export interface UploadShare {
  /** Waits until a body of a declared size fits. One larger than the whole budget goes alone. */
  reserve(bytes: number): Promise<void>;
  /** Waits for the turn of a body whose size cannot be known beforehand. They go one at a time. */
  reserveUnknown(): Promise<void>;
  release(): void;
}

/** Bounds the bytes of request bodies in memory. A body that must wait stays unread, in its sender's hands. */
export class UploadBudget {
  waiting = 0;
  reservedBytes = 0;
  private readonly declared = new Semaphore(UNITS);
  private readonly unknown = new Semaphore(1);

  constructor(private readonly bytes: number) {}

  share(): UploadShare {
    const releases: (() => void)[] = [];
    const take = async (semaphore: Semaphore, weight: number): Promise<void> => {
      releases.push(await this.acquire(semaphore, weight));
    };
    let unknownTurn: Promise<void> | undefined;
    return {
      reserve: async (bytes) => {
        if (bytes <= SMALL_BODY_BYTES) return;
        const reserved = Math.min(bytes, this.bytes);
        await take(this.declared, Math.ceil((reserved / this.bytes) * UNITS));
        this.reservedBytes += reserved;
        releases.push(() => (this.reservedBytes -= reserved));
      },
      reserveUnknown: () => (unknownTurn ??= take(this.unknown, 1)),
      release: () => releases.splice(0).forEach((release) => release()),
    };
  }

  private async acquire(semaphore: Semaphore, weight: number): Promise<() => void> {
    if (this.waiting >= MAX_WAITING) {
      throw new LedgerError('unavailable', 'too_many_uploads', 'Too many uploads are waiting for memory.', {
        remedy: 'Try again, or raise TFLEDGER_UPLOAD_BUDGET_MB on the server.',
      });
    }
    this.waiting++;
    const [, release] = await semaphore.acquire(weight);
    this.waiting--;
    return release;
  }
}
