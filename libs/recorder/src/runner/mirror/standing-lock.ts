import type { RunJob } from '#contract';
import { firstWorkOfApply, type RunRecord } from '#recording';

/** A lock in another backend, as the engine describes it. The `pg` backend tells nothing of its holder. */
export interface StandingLock {
  readonly id?: string;
  readonly operation?: string;
  /** `user@host`. */
  readonly who?: string;
  /** By the holder's clock. */
  readonly created?: string;
}

/** These die with their process, so one that stands has a holder that lives. */
const DYING_LOCKS = /^(pg|file):/;

/** Undefined when the engine's errors tell of no lock. */
export function standingLockIn(errors: string): StandingLock | undefined {
  if (!/Error acquiring the state lock|state lock.*already locked/is.test(errors)) return undefined;
  const info = errors.slice(errors.lastIndexOf('Lock Info:'));
  const field = (name: string): string | undefined =>
    new RegExp(`^[│ ]*${name}: +(\\S.*)$`, 'm').exec(info)?.[1]?.trim();
  const [, day, time, zone] = /^(\S+) (\S+) ([+-]\d{4})/.exec(field('Created') ?? '') ?? [];
  const created = new Date(`${day}T${time}${zone}`);
  return {
    ...{ id: field('ID'), operation: field('Operation'), who: field('Who') },
    created: Number.isNaN(created.getTime()) ? undefined : created.toISOString(),
  };
}

/**
 * An engine that is at work holds the lock. So a lock from the run's host that was made between the start of its apply
 * and the first work of its engine, by that host's clock, and that has stood ever since, can be nobody else's.
 */
export function isLockOfRun(lock: StandingLock, job: RunJob, records: readonly RunRecord[]): boolean {
  const { id, operation, who = '', created = '' } = lock;
  const started = records.find(({ type }) => type === 'ApplyStarted')?.at ?? Infinity;
  const madeAt = Date.parse(created);
  return (
    id !== undefined &&
    !DYING_LOCKS.test(job.mirror?.location ?? '') &&
    !job.args.some((word) => /^-lock=(0|f|false)$/i.test(word)) &&
    operation === 'OperationTypeApply' &&
    who.endsWith(`@${job.host}`) &&
    started <= madeAt &&
    madeAt <= (firstWorkOfApply(records)?.at ?? -Infinity)
  );
}

export function describeLock({ id, who, created }: StandingLock): string {
  return id === undefined
    ? 'a lock'
    : `the lock ${id}, taken by ${who ?? 'somebody'} at ${created ?? 'some time'}`;
}
