import type { RunRecord } from '#api';
import { mutationsIn } from './mutations.js';

const SAVE_FAILED = /^Failed to (save|persist|serialize) state|^Error saving state/;

/** The engine's own code for a failure. A crash or a kill gives another. */
const EXIT_FAILED = 1;

/**
 * For a failed run whose state cannot be read. The engine also writes part-way, so a write proves nothing:
 * it must have come to its own end, without failing to save and with no create unanswered.
 */
export function endedWithAllSaved(records: readonly RunRecord[], tapped: boolean): boolean {
  return (
    records.findLast((record) => record.type === 'RunFinished')?.exitCode === EXIT_FAILED &&
    !records.some(
      (record) => record.type === 'EngineDiagnosed' && SAVE_FAILED.test(record.diagnostic.summary),
    ) &&
    !mutationsIn(records, undefined, tapped).some(
      ({ operation, outcome }) => operation === 'create' && outcome === 'pending',
    )
  );
}
