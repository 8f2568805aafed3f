/** Runs tasks that share a key one after another, and holds nothing for a key that is idle. */
export class KeyedMutex {
  private readonly lastTasks = new Map<string, Promise<unknown>>();

  async run<Result>(key: string, task: () => Promise<Result>): Promise<Result> {
    const result = (this.lastTasks.get(key) ?? Promise.resolve()).then(task, task);
    this.lastTasks.set(key, result);
    try {
      return await result;
    } finally {
      if (this.lastTasks.get(key) === result) this.lastTasks.delete(key);
    }
  }
}
