import type { RecordedObject } from '../../recording/src/records.js';

export const MAX_ADOPTION_BYTES = 64 * 1024 * 1024;

export interface FoundObject {
  /** The id of an open doubt. */
  readonly doubt: string;
  /** As the provider reads it now. */
  readonly object: RecordedObject;
}

/**
 * `POST /api/v1/states/{name}/doubts/adopt`, for writers. One append writes a version with the objects and settles
 * their doubts. Each object gets the place, marks and dependencies that its create would have given it.
 */
export interface AdoptObjects {
  /** The version that the lookup saw, or 0 for none. It fails with `state_changed` if another has followed. */
  readonly expectedVersion: number;
  readonly objects: readonly FoundObject[];
  /** Only tell what would be done. Without it, one object that is refused fails the request. */
  readonly preview?: boolean;
  /** Needed for a mirrored state: see `mirrors.exportStaged`. */
  readonly stage?: boolean;
}

export interface AdoptedObject {
  readonly doubt: string;
  readonly address: string | null;
  /** Its create failed, or its provisioners never ran. */
  readonly tainted: boolean;
  /** The object that it was created to replace is deposed, for the next apply to destroy. */
  readonly deposes: boolean;
  /** Why it cannot be adopted. */
  readonly refused?: string;
}

export interface AdoptionOutcome {
  /** The version that was written. Absent in a preview. */
  readonly version?: number;
  readonly objects: readonly AdoptedObject[];
  /** The id under which the objects wait for the engine to push them. No version is written yet. */
  readonly staged?: string;
}
