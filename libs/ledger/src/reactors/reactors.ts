import type { EventStore } from '#store';
import { ReactorRunner, type Reactor } from './runner.js';

/** The reactors of one server. Each has its own checkpoint, so one that fails holds up no other. */
export class Reactors {
  private readonly runners = new Map<string, ReactorRunner>();

  constructor(
    private readonly store: EventStore,
    private readonly directory: string,
    private readonly onError: (error: unknown, reactor: string) => void,
  ) {}

  async start(reactor: Reactor): Promise<void> {
    const report = (error: unknown): void => this.onError(error, reactor.name);
    const runner = new ReactorRunner(reactor, this.store, this.directory, report);
    this.runners.set(reactor.name, runner);
    await runner.start();
  }

  /** Resolves once the named reactor has dealt with everything committed before the call. */
  catchUp(name: string): Promise<void> {
    const runner = this.runners.get(name);
    if (!runner) throw new Error(`No reactor is named ${name}`);
    return runner.catchUp();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.runners.values()].map((runner) => runner.stop()));
  }
}
