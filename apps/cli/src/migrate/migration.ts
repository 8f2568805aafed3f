import type { WorkspaceSettings } from '#client';
import type { Connection } from '../connection.js';
import type { EngineSite } from '../editor.js';
import type { LeftOut } from '../mirror/outcome.js';
import type { OldHomes } from './old-homes.js';

/** What moving any state takes, in either direction. */
export interface Migration {
  readonly connection: Connection;
  readonly homes: OldHomes;
  readonly site: EngineSite;
  readonly lockTable?: string;
  /** Set to bind each state to a workspace there. */
  readonly organization?: string;
  readonly prefix?: string;
  readonly dryRun?: boolean;
  readonly stop: AbortSignal;
}

/** A `terraform_remote_state` data source that reads the state where it no longer is. */
export interface Consumer {
  readonly state: string;
  readonly address: string;
}

/** The workspace that a moved state is bound to. */
export interface Binding extends WorkspaceSettings {
  /** What stands before the old workspace's name. Absent for the default workspace. */
  readonly prefix?: string;
}

export interface MoveOutcome {
  readonly state: string;
  /** Outside tfledger. */
  readonly location?: string;
  /** `ready` is a dry run's. `unchanged`: it was where it is wanted already. */
  readonly status: 'migrated' | 'undone' | 'ready' | 'unchanged' | 'failed';
  readonly version?: number;
  readonly workspace?: Binding;
  /** Where the lock was left or, after an undo, released. */
  readonly locks: readonly string[];
  /** Absent when they are not known. */
  readonly consumers?: readonly Consumer[];
  readonly leftOut?: readonly LeftOut[];
  readonly warnings: readonly string[];
  readonly code?: string;
  readonly reason?: string;
  readonly remedy?: string;
}
