import type { Interceptor } from '../../tap/call.js';
import type { EngineArguments } from '../engine/arguments.js';
import type { Report } from '../engine/messages.js';
import type { Job } from '../job.js';

/** These die with their process, so one that stands has a holder that lives. */
const DYING_LOCKS = /^(pg|file):/;

/** A look that comes after the engine has unlocked takes the lock for a moment, so brief changes get none. */
const SLOW_CHANGE_MS = 300;

/**
 * Records which lock an apply's engine has in another backend, so that a recovery can tell it from any other. Its time
 * and holder would not do: a lock is dated from when its engine began to wait for it.
 */
export class OwnLock {
  private looking: Promise<void> | undefined;
  private hasEngineEnded = false;
  private changesUnderWay = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly job: Job,
    private readonly args: EngineArguments,
  ) {}

  /** An engine that calls a provider has its lock, and keeps it while it waits for the answer. */
  readonly intercept: Interceptor = (call, next) => {
    return this.job.mirrored ? this.look().then(() => next(call)) : next(call);
  };

  /** For an apply that calls no provider through the tap. */
  follow({ event }: Report): void {
    if (event.startsWith('apply_')) this.changesUnderWay += event === 'apply_start' ? 1 : -1;
    if (this.changesUnderWay > 0) this.timer ??= setTimeout(() => void this.look(), SLOW_CHANGE_MS).unref();
    else this.cancelLook();
  }

  async end(): Promise<void> {
    this.hasEngineEnded = true;
    this.cancelLook();
    await this.looking;
  }

  private cancelLook(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private look(): Promise<void> {
    return (this.looking ??= this.record());
  }

  private async record(): Promise<void> {
    const { mirrored, recording } = this.job;
    if (!mirrored || DYING_LOCKS.test(mirrored.location) || !this.args.isOn('lock', true)) return;
    // Without it the lock is left for the user to judge, which is no reason to stop the apply.
    const { id } = (await mirrored.backend.standingLock().catch(() => undefined)) ?? {};
    if (id !== undefined && !this.hasEngineEnded) await recording.save({ type: 'LockSeen', id });
  }
}
