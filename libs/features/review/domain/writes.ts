import {
  IMPORT_OPERATION,
  MANUAL_OPERATION,
  PLAN_OPERATION,
  POSSIBLE_APPLIES,
  type HeldLock,
  type WriteStanding,
} from '#features/states';

/** Who locks or writes a protected state. */
export interface Writer {
  readonly actor: string;
  readonly runId?: string;
  readonly isAdmin: boolean;
  /** Their run was cleared to apply. */
  readonly isCleared: boolean;
}

/** `console` and `graph` lock under the same name as `import`, so an import is stopped only at its write. */
const READING: readonly string[] = [PLAN_OPERATION, MANUAL_OPERATION, IMPORT_OPERATION];

export function mayLock({ isAdmin, isCleared }: Writer, operation: string): boolean {
  return isCleared || READING.includes(operation) || (isAdmin && !POSSIBLE_APPLIES.includes(operation));
}

export function standingOfWrite(writer: Writer, lock: HeldLock | undefined): WriteStanding {
  if (writer.isCleared) return 'allowed';
  if (lock?.actor !== writer.actor || lock.runId !== writer.runId) return 'refused';
  if (READING.includes(lock.operation))
    return writer.isAdmin && lock.operation === IMPORT_OPERATION ? 'allowed' : 'refused';
  // Otherwise the lock is older than the protection, and its objects exist whether or not the write is taken.
  return mayLock(writer, lock.operation) ? 'allowed' : 'flagged';
}
