/** Runs a task one call after another. Callers share a run that has not begun, so one is queued however many wait. */
export class SharedPass<Result> {
  private last: Promise<unknown> = Promise.resolve();
  private queued: Promise<Result> | undefined;

  constructor(private readonly task: () => Promise<Result>) {}

  run(): Promise<Result> {
    if (this.queued) return this.queued;
    const pass = (this.queued = this.last.then(() => {
      this.queued = undefined;
      return this.task();
    }));
    this.last = pass.catch(() => undefined);
    return pass;
  }

  async idle(): Promise<void> {
    await this.last;
  }
}
