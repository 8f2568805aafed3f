const realImmediate = setImmediate;

/** Whatever runs code: one incarnation of a server, the store, or the clients. */
export interface Owner {
  /** How far its clock is from the true time. */
  skewMs: number;
  dead?: boolean;
  diskFull?: boolean;
}

export interface Task {
  readonly owner: Owner;
  readonly dueMs: number;
  readonly action: () => void;
}

/**
 * Runs tasks one at a time in virtual time. A step is one task and every promise that it settles, so all of
 * a step belongs to one owner, and a dead owner stops between two steps as a killed process does.
 */
export class Scheduler {
  nowMs = 0;
  steps = 0;
  /** Undefined between steps, when only the checks run. */
  current: Owner | undefined;
  /** The next is last. */
  private readonly tasks: Task[] = [];

  after(owner: Owner, delayMs: number, action: () => void): Task {
    const task = { owner, dueMs: this.nowMs + delayMs, action };
    this.tasks.splice(this.tasks.findLastIndex(({ dueMs }) => dueMs > task.dueMs) + 1, 0, task);
    return task;
  }

  cancel(task: Task): void {
    const index = this.tasks.indexOf(task);
    if (index !== -1) this.tasks.splice(index, 1);
  }

  /** The caller goes on as `owner`, or never if that dies first. */
  moveTo(owner: Owner, delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(owner, delayMs, resolve));
  }

  async step(): Promise<void> {
    const task = this.tasks.pop();
    if (!task) throw new Error('Everything waits, and nothing is left to wake it.');
    if (task.owner.dead) return;
    this.steps++;
    this.nowMs = task.dueMs;
    this.current = task.owner;
    task.action();
    await new Promise((resolve) => realImmediate(resolve));
    this.current = undefined;
  }
}
