import type { CallInDoubt, RecoveredObject, RecoveryNote } from '#contract';
import type { JsonObject, PayloadRef } from '#core';
import type { OpenDoubt } from '#domain';
import { mutationsIn, type Conflict, type Mutation, type RunRecord } from '#recording';
import type { Ledger } from '../ledger.js';
import type { RecoveryOutcome } from './preview-recovery.js';

/** What a recovery found, as it is kept: encrypted, and not redacted. Calls stay in the run's records. */
export interface Findings {
  readonly revision: number;
  readonly records: number;
  readonly unlocks: boolean;
  readonly version?: number;
  readonly changes: readonly RecoveredObject[];
  readonly doubts: readonly (Pick<CallInDoubt, 'cause' | 'operation' | 'address' | 'call'> & {
    /** The id that the engine printed. */
    readonly reportedId?: string;
  })[];
  readonly conflicts: readonly (Pick<Conflict, 'address' | 'cause' | 'unsure'> & {
    readonly instances: JsonObject[];
  })[];
  readonly notes: readonly Pick<RecoveryNote, 'address' | 'kind'>[];
  readonly unrecoverable?: string;
  /** Absent in a preview. */
  readonly raised?: readonly Pick<OpenDoubt, 'id' | 'cause'>[];
}

export function findingsOf(outcome: RecoveryOutcome): Findings {
  const { revision, records, unlocks, version, changes, notes, unrecoverable, raised } = outcome;
  return {
    ...{ revision, records, unlocks, version, changes, notes },
    doubts: outcome.doubts.map(({ cause, mutation: { operation, address, call, report } }) => ({
      ...{ cause, operation, address },
      call: call?.call,
      reportedId: report?.idValue,
    })),
    conflicts: outcome.conflicts.map(({ address, cause, unsure, unmerged }) => ({
      ...{ address, cause, unsure },
      instances: unmerged.map(({ instance }) => instance),
    })),
    unrecoverable: unrecoverable && `${unrecoverable.message} ${unrecoverable.remedy}`,
    raised: raised?.map(({ id, cause }) => ({ id, cause })),
  };
}

export function readFindings({ vaults }: Ledger, findings: PayloadRef): Promise<Findings> {
  return vaults.getJson<Findings>(findings);
}

/** The mutations that the tap saw. */
export function mutationsByCall(records: readonly RunRecord[]): Map<number | undefined, Mutation> {
  const seen = mutationsIn(records, undefined, true).filter(({ call }) => call);
  return new Map(seen.map((mutation) => [mutation.call?.call, mutation]));
}
