import type { Interceptor } from '../../tap/call.js';
import type { EngineArguments } from '../engine/arguments.js';
import type { Job } from '../job.js';

/** These die with their process, so one that stands has a holder that lives. */
const DYING_LOCKS = /^(pg|file):/;

/**
 * Records which lock an apply's engine has in another backend, so that a recovery can tell it from any other. Its time
 * and holder would not do: a lock is dated from when its engine began to wait for it.
 */
export class OwnLock {
  private looking: Promise<void> | undefined;
  private hasEngineEnded = false;

  constructor(
    private readonly job: Job,
    private readonly args: EngineArguments,
  ) {}

  /** An engine that calls a provider has its lock, and keeps it while it waits for the answer. */
  readonly intercept: Interceptor = (call, next) => {
    return this.job.mirrored ? this.look().then(() => next(call)) : next(call);
  };

  /** Only once the engine is at work, or the look itself could take the lock from it. */
  look(): Promise<void> {
    return (this.looking ??= this.record());
  }

  async end(): Promise<void> {
    this.hasEngineEnded = true;
    await this.looking;
  }

  private async record(): Promise<void> {
    const { mirrored, recording } = this.job;
    if (!mirrored || DYING_LOCKS.test(mirrored.location) || !this.args.isOn('lock', true)) return;
    // Without it the lock is left for the user to judge, which is no reason to stop the apply.
    const { id } = (await mirrored.backend.standingLock().catch(() => undefined)) ?? {};
    if (id !== undefined && !this.hasEngineEnded) await recording.save({ type: 'LockSeen', id });
  }
}
