import assert from 'node:assert';
import type { DocumentRef } from '#core';
import { ProtectionModel } from './protection-model.js';
import { parseState, type StateFile } from './state-file.js';

export interface Version {
  readonly bytes: Buffer;
  /** Where the event says that they are. */
  readonly document: DocumentRef;
  /** Undefined when opaque. */
  readonly file?: StateFile;
  /** The command that made it, or the records that it recovers. */
  readonly author: unknown;
}

/** A state at one moment. */
export interface Moment {
  readonly lock?: {
    readonly id: string;
    readonly operation: string;
    readonly runId?: string;
    /** Set for a lock of the cloud protocol. */
    readonly token?: string;
    hasFailedRequest?: boolean;
    /** An engine that was told that it has the lock must never have it withdrawn. */
    fate?: 'granted' | 'withdrawn';
  };
  readonly version: number;
  /** Absent before the first version, and while the state is deleted. */
  readonly current?: Version;
  readonly rejected: number;
  /** The tokens whose last cloud lock was forced. */
  readonly ousted?: readonly string[];
  readonly tags?: readonly string[];
}

/** One committed event, with the file that it refers to as the store gives it back. */
export interface Change {
  readonly type: string;
  readonly data: any;
  readonly actor: string;
  readonly runId?: string;
  readonly bytes?: Buffer;
}

/** Each client has one token, and each run another. */
export const tokenOf = ({ actor, runId }: Pick<Change, 'actor' | 'runId'>) => runId ?? actor;

export class StateModel {
  readonly versions: Version[] = [];
  readonly rejected: (Version & { readonly reason: string; readonly lockId?: string })[] = [];
  readonly moments: Moment[] = [{ version: 0, rejected: 0 }];
  readonly protection = new ProtectionModel();

  constructor(readonly name: string) {}

  get now(): Moment {
    return this.moments.at(-1)!;
  }

  get highestSerial(): number {
    return Math.max(0, ...this.versions.map(({ file }) => file?.serial ?? 0));
  }

  apply(change: Change, author: unknown): void {
    this.moments.push({ ...this.now, ...this.effectOf(change, author) });
  }

  private effectOf({ type, data, actor, runId, bytes }: Change, author: unknown): Partial<Moment> {
    const { lock, current, ousted = [] } = this.now;
    switch (type) {
      case 'WorkspaceCreated':
      case 'WorkspaceTagged':
        return { tags: data.tags.map(({ key }: any) => key) };
      case 'LockAcquired': {
        assert(!lock, `${data.id} got the lock while ${lock?.id} held it.`);
        const token = data.tokenPrint && tokenOf({ actor, runId });
        return {
          lock: { id: data.id, operation: data.operation, runId, token },
          ousted: ousted.filter((one) => one !== token),
        };
      }
      case 'LockRepeated':
        assert.equal(lock?.id, data.lockId, 'A lock was confirmed that is not held.');
        return {};
      case 'LockWithdrawn':
        if (lock && lock.id === data.lockId) lock.hasFailedRequest = true;
        return {};
      case 'LockReleased':
      case 'LockForced':
        assert(lock && lock.id === data.lockId, `${data.lockId} was released, but did not hold the lock.`);
        return {
          lock: undefined,
          ousted: type === 'LockForced' && lock.token ? [...ousted, lock.token] : ousted,
        };
      case 'StateDeleted':
        return { current: undefined };
      case 'WriteRejected': {
        const { reason, lockId } = data;
        const isRepeat = this.rejected.some(
          (old) => old.author === author && old.reason === reason && old.lockId === lockId,
        );
        assert(!isRepeat, 'One refused write was kept twice.');
        assert.equal(
          data.number,
          this.rejected.push({ bytes: bytes!, document: data.content.document, author, reason, lockId }),
        );
        return { rejected: data.number };
      }
      default: {
        // A repeated recovery rightly makes another version if a late result has come between.
        if (type === 'StateRecovered') author = `${runId} ${data.records}`;
        assert(current?.author !== author, 'One request made two versions in a row.');
        const version = { bytes: bytes!, document: data.written.document, file: parseState(bytes), author };
        assert.equal(data.written.version, this.versions.push(version));
        return { version: data.written.version, current: version };
      }
    }
  }
}
