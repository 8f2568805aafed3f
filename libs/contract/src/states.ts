import type { ExactNumber } from '#core';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import type { AtQuery, Authorship, ObjectAction } from './common.js';
import { AT, PAGING } from './declaring/common-fields.js';
import { flag, optional, text, wholeNumber, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import type { RunSummary } from './runs.js';
import type { Workspace } from './workspaces.js';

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
  /** The git commit that the run's plan was made from. */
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
  /** Set when another backend holds it. `checkedAt` is when the copy was last known to be what that holds. */
  readonly mirror?: { readonly location: string; readonly checkedAt?: string };
  /** Where it was before `tfledger migrate`, and its last version there. */
  readonly migratedFrom?: { readonly location: string; readonly version: number };
  /** Set when an engine made or tagged it as a workspace, or it was bound to one. */
  readonly workspace?: Omit<Workspace, 'state'>;
  /** This server could not project it. Its counts of objects, runs and findings are then not known. */
  readonly setAside?: { readonly since: string; readonly reason: string };
}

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
  /** How many outputs were added, changed or removed since then. */
  readonly outputChanges?: number;
  /** For a rollback, the version that it copies. */
  readonly rolledBackTo?: number;
  /** The state is protected, and no approval of this version is known. */
  readonly unapproved?: boolean;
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
  /** Set when the file follows a version of another lineage, which may be an unrelated state's. */
  readonly lineageChange?: { readonly from: string; readonly to: string };
}

export const OVERDUE_SECRET_DAYS = 90;

export const RECENT_REFUSAL_DAYS = 7;

/** A state, and how much in it needs attention. */
export interface StateOverview extends StateSummary {
  readonly lastRun?: RunSummary;
  /** The newest apply or destroy, which later plans and drift checks do not hide. */
  readonly lastApply?: RunSummary;
  /** The newest of its runs that needs recovery. */
  readonly stoppedRun?: RunSummary;
  /** Writes that were refused in the last 7 days. */
  readonly refusedWrites: number;
  /** Versions of those days that are marked as unapproved. */
  readonly unapprovedWrites: number;
  readonly protected: boolean;
  readonly tainted: number;
  readonly orphans: number;
  /** Open findings of real drift. */
  readonly drifted: number;
  /** Secrets in use that were last written more than 90 days ago. */
  readonly overdueSecrets: number;
}

export const stateOperations = {
  listStates: operation('GET /states', {
    summary: "The states in the token's scope, by name",
    needs: 'query',
    query: { ...PAGING, all: flag('Also list deleted states, and those with neither a version nor a run.') },
    result: returns.page<StateSummary>('StateSummary'),
  }),
  overview: operation('GET /overview', {
    summary: 'The states, each with its last run and what needs attention',
    needs: 'query',
    query: PAGING,
    result: returns.page<StateOverview>('StateOverview'),
  }),
  getState: operation('GET /states/:state', {
    summary: 'One state',
    needs: 'query',
    result: returns.json<StateSummary>('StateSummary'),
  }),
  deleteState: operation('DELETE /states/:state', {
    summary: 'Hide a state from the engine; its history stays',
    needs: 'write',
    result: returns.nothing(),
  }),
  listVersions: operation('GET /states/:state/versions', {
    summary: 'Versions, oldest first',
    needs: 'query',
    query: PAGING,
    result: returns.page<VersionSummary>('VersionSummary'),
  }),
  exportVersion: operation('GET /states/:state/raw', {
    summary: 'A version exactly as it was written, secrets included',
    needs: 'read-raw',
    query: AT,
    result: returns.file(),
  }),
  importState: operation('POST /states/:state/imports', {
    summary: 'Add a state file as the next version',
    needs: 'write',
    query: {
      time: optional(text('When the file was written.')),
      batch: optional(
        text('The same for every file of one import, so that an interrupted import can be repeated.'),
      ),
      replace: flag('Allow adding to a state that has versions.'),
      more: flag('More files follow, so this one need not become current.'),
    } satisfies FieldsOf<ImportQuery>,
    upload: {},
    result: returns.json<ImportOutcome>('ImportOutcome'),
  }),
  listRejectedWrites: operation('GET /states/:state/rejected-writes', {
    summary: 'Writes that were refused and kept, oldest first',
    needs: 'query',
    query: PAGING,
    result: returns.page<RejectedWrite>('RejectedWrite'),
  }),
  exportRejectedWrite: operation('GET /states/:state/rejected-writes/:number/raw', {
    summary: 'A refused write exactly as it was sent, secrets included',
    needs: 'read-raw',
    params: { number: wholeNumber('The number of the rejected write.', { minimum: 1 }) },
    result: returns.file(),
  }),
};

export class StatesApi {
  constructor(private readonly transport: Transport) {}

  /** With `all`, also deleted states and those with neither a version nor a run. */
  list(query: { readonly all?: boolean } = {}): List<StateSummary> {
    return this.transport.list(stateOperations.listStates, query);
  }

  /** The states, each with its last run and what needs attention. */
  overview(): List<StateOverview> {
    return this.transport.list(stateOperations.overview, {});
  }

  get(state: string): Promise<StateSummary> {
    return this.transport.call(stateOperations.getState, { state });
  }

  /** Hides the state from the engine; its history stays. */
  delete(state: string): Promise<void> {
    return this.transport.call(stateOperations.deleteState, { state });
  }

  /** Oldest first. */
  versions(state: string): List<VersionSummary> {
    return this.transport.list(stateOperations.listVersions, { state });
  }

  /** A version's bytes as they were written, secrets and all. */
  export(state: string, query: AtQuery = {}): Promise<Uint8Array> {
    return this.transport.call(stateOperations.exportVersion, { ...query, state });
  }

  import(state: string, file: Uint8Array, query: ImportQuery = {}): Promise<ImportOutcome> {
    return this.transport.call(stateOperations.importState, { ...query, state, file });
  }

  rejectedWrites(state: string): List<RejectedWrite> {
    return this.transport.list(stateOperations.listRejectedWrites, { state });
  }

  exportRejected(state: string, number: number): Promise<Uint8Array> {
    return this.transport.call(stateOperations.exportRejectedWrite, { state, number });
  }
}
