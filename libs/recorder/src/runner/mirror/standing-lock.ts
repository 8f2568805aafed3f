/** A lock in another backend, as the engine describes it. The `pg` backend tells nothing of its holder. */
export interface StandingLock {
  readonly id?: string;
  /** `user@host`. */
  readonly who?: string;
  /** By the holder's clock. */
  readonly created?: string;
}

/** Undefined when the engine's errors tell of no lock. */
export function standingLockIn(errors: string): StandingLock | undefined {
  if (!/Error acquiring the state lock|state lock.*already locked/is.test(errors)) return undefined;
  const info = errors.slice(errors.lastIndexOf('Lock Info:'));
  const field = (name: string): string | undefined =>
    new RegExp(`^[│ ]*${name}: +(\\S.*)$`, 'm').exec(info)?.[1]?.trim();
  const [, day, time, zone] = /^(\S+) (\S+) ([+-]\d{4})/.exec(field('Created') ?? '') ?? [];
  const created = new Date(`${day}T${time}${zone}`);
  return {
    ...{ id: field('ID'), who: field('Who') },
    created: Number.isNaN(created.getTime()) ? undefined : created.toISOString(),
  };
}

export function describeLock({ id, who, created }: StandingLock): string {
  return id === undefined
    ? 'a lock'
    : `the lock ${id}, taken by ${who ?? 'somebody'} at ${created ?? 'some time'}`;
}
