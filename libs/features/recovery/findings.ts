import type { PayloadRef } from '#core';
import { mutationsIn, type Mutation, type RunRecord } from '#recording';
import type { Ledger } from '#store';
import type { Findings } from './domain/findings.js';
import type { RecoveryOutcome } from './preview-recovery.js';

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
