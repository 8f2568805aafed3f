import { hasCode, pause } from '#core';

const MAX_TASKS = 10_000;
const RETRY_MS = 1000;

/** Work that waits for the store to answer again. It is done one task at a time, and is lost with the process. */
export class AfterOutage {
  private readonly tasks: (() => Promise<unknown>)[] = [];
  private readonly stopping = new AbortController();
  private working: Promise<void> | undefined;

  /** A task is tried until it ends in anything but an outage. Beyond the bound, it is dropped. */
  add(task: () => Promise<unknown>): void {
    if (this.tasks.length >= MAX_TASKS) return;
    this.tasks.push(task);
    this.working ??= this.work();
  }

  /** Does what is left, unless the store still fails. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.working;
  }

  private async work(): Promise<void> {
    for (let task = this.tasks[0]; task; task = this.tasks[0]) {
      const isDown = await task().then(
        () => false,
        (error: unknown) => hasCode(error, 'store_unavailable', 'store_busy'),
      );
      if (!isDown) this.tasks.shift();
      else if (this.stopping.signal.aborted) break;
      else await pause(RETRY_MS, this.stopping.signal);
    }
    this.working = undefined;
  }
}
