import type { ExactNumber } from '#core';

/** Serials have 64 bits. */
export type Serial = number | ExactNumber;

export interface LockSummary {
  readonly id: string;
  readonly operation: string;
  /** The token that took the lock. */
  readonly actor: string;
  /** `user@host`, as the engine reported it. */
  readonly who: string;
  readonly runId?: string;
  /** The git commit of that run. */
  readonly commit?: string;
  readonly acquiredAt: string;
}

export interface StateSummary {
  readonly name: string;
  /** The newest version; 0 before the first write. */
  readonly version: number;
  readonly serial?: Serial;
  readonly lineage?: string;
  /** Absent when the newest version is opaque. */
  readonly objects?: number;
  readonly opaque?: string;
  readonly updatedAt?: string;
  readonly deleted: boolean;
  readonly lock?: LockSummary;
  /** How many doubts are open. */
  readonly doubts: number;
}

/** Who made a version, and how. */
export interface Authorship {
  readonly version: number;
  /** For an import, the file's time. */
  readonly time: string;
  readonly actor: string;
  readonly who?: string;
  /** The lock's operation, such as `apply` or `state-mv`. */
  readonly operation?: string;
  readonly runId?: string;
  /** The git commit of that run. */
  readonly commit?: string;
}

export type ObjectAction = 'created' | 'updated' | 'moved' | 'removed';

export interface VersionSummary extends Authorship {
  /** The type of the event that made it. */
  readonly event: string;
  readonly serial?: Serial;
  readonly lineage?: string;
  readonly engineVersion?: string;
  readonly size: number;
  /** Why its content cannot be read, such as `encrypted`. */
  readonly opaque?: string;
  readonly objects?: number;
  /** How many objects changed since the last version that could be read. */
  readonly changes?: Readonly<Record<ObjectAction, number>>;
  readonly note?: string;
}

/** A write that was refused, and kept. */
export interface RejectedWrite {
  readonly number: number;
  readonly time: string;
  readonly actor: string;
  readonly runId?: string;
  readonly reason: string;
  readonly explanation: string;
  readonly serial?: Serial;
  readonly lineage?: string;
  readonly size: number;
}

export interface ImportQuery {
  /** When the file was written. */
  readonly time?: string;
  /** The same for every file of one import, so that an interrupted import can be repeated. */
  readonly batch?: string;
  /** Allows adding to a state that has versions. */
  readonly replace?: boolean;
  /** More files follow, so this one need not become current. */
  readonly more?: boolean;
}

export interface ImportOutcome {
  /** False when the state already had this file. */
  readonly imported: boolean;
  readonly version: number;
}
