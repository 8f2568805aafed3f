import { mutationsIn } from './mutations.js';
import type { RunRecord } from './records.js';

/** The last is what the engine says when a second interrupt ends it. */
const NOT_SAVED = /^Failed to (save|persist|serialize) state|^Error saving state|^operation canceled/;

/** The engine's own code for a failure. A crash or a kill gives another. */
const EXIT_FAILED = 1;

/**
 * Whether a failed run's last write holds all that it did. The engine also writes part-way, so a write proves
 * nothing: it must have come to its own end, without failing to save and with no create unanswered.
 */
export function endedWithAllSaved(records: readonly RunRecord[], tapped: boolean): boolean {
  return (
    records.findLast((record) => record.type === 'RunFinished')?.exitCode === EXIT_FAILED &&
    !records.some(
      (record) => record.type === 'EngineDiagnosed' && NOT_SAVED.test(record.diagnostic.summary),
    ) &&
    !mutationsIn(records, undefined, tapped).some(
      ({ operation, outcome }) => operation === 'create' && outcome === 'pending',
    )
  );
}
