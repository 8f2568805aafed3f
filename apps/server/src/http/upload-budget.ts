import { LedgerError } from '#core';

/** Bodies up to this size never wait, so locks and heartbeats pass however many uploads there are. */
export const SMALL_BODY_BYTES = 256 * 1024;

const MAX_WAITING = 1000;

interface Claim {
  readonly size: number;
  /** Rises with each claim. */
  readonly arrival: number;
  readonly grant: () => void;
}

/** Room that claims share. One that fits passes those that wait, unless only such latecomers keep the oldest waiting. */
class Room {
  readonly waiting = new Set<Claim>();
  private readonly granted = new Set<Claim>();
  private arrivals = 0;

  constructor(private readonly size: number) {}

  get used(): number {
    return this.usedBefore(Infinity);
  }

  /** Resolves with the way to give it back. A claim that is larger than the room has it alone. */
  claim(size: number): Promise<() => void> {
    return new Promise((resolve) => {
      const release = (): void => {
        this.granted.delete(claim);
        this.admit();
      };
      const claim: Claim = {
        size: Math.min(size, this.size),
        arrival: this.arrivals++,
        grant: () => resolve(release),
      };
      this.waiting.add(claim);
      this.admit();
    });
  }

  private usedBefore(arrival: number): number {
    return [...this.granted].reduce((sum, claim) => sum + (claim.arrival < arrival ? claim.size : 0), 0);
  }

  private admit(): void {
    let free = this.size - this.used;
    let isOldest = true;
    for (const claim of this.waiting) {
      if (claim.size <= free) {
        free -= claim.size;
        this.waiting.delete(claim);
        this.granted.add(claim);
        claim.grant();
      } else if (isOldest && claim.size + this.usedBefore(claim.arrival) <= this.size) return;
      else isOldest = false;
    }
  }
}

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
  private readonly declared: Room;
  private readonly unknown = new Room(1);

  constructor(bytes: number) {
    this.declared = new Room(bytes);
  }

  get waiting(): number {
    return this.declared.waiting.size + this.unknown.waiting.size;
  }

  get reservedBytes(): number {
    return this.declared.used;
  }

  share(): UploadShare {
    const releases: (() => void)[] = [];
    const take = async (room: Room, size: number): Promise<void> => {
      if (this.waiting >= MAX_WAITING) {
        throw new LedgerError('unavailable', 'too_many_uploads', 'Too many uploads are waiting for memory.', {
          remedy: 'Try again, or raise TFLEDGER_UPLOAD_BUDGET_MB on the server.',
        });
      }
      releases.push(await room.claim(size));
    };
    let unknownTurn: Promise<void> | undefined;
    return {
      reserve: async (bytes) => (bytes <= SMALL_BODY_BYTES ? undefined : take(this.declared, bytes)),
      reserveUnknown: () => (unknownTurn ??= take(this.unknown, 1)),
      release: () => releases.splice(0).forEach((release) => release()),
    };
  }
}
