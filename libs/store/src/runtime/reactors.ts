import { join } from 'node:path';
import type { Ledger } from '../ledger.js';
import type { LogFollower } from './log-follower.js';
import { ReactorConsumer, type Reactor } from './reactor.js';

/** The reactors of one server. Each has its own checkpoint, so one that fails holds up no other. */
export class Reactors {
  private readonly followers = new Map<string, LogFollower>();

  constructor(
    private readonly ledger: Pick<Ledger, 'store' | 'formats'>,
    private readonly directory: string,
    private readonly onError: (error: unknown, reactor: string) => void,
  ) {}

  async start(reactor: Reactor): Promise<void> {
    const { name } = reactor;
    const bookmark = join(this.directory, 'reactors', `${name}.json`);
    const consumer = new ReactorConsumer(reactor, this.ledger, bookmark, (error) =>
      this.onError(error, name),
    );
    this.followers.set(name, consumer.follower);
    await consumer.start();
  }

  /** Resolves once the named reactor has dealt with everything committed before the call; fails if it fails. */
  catchUp(name: string): Promise<void> {
    const follower = this.followers.get(name);
    if (!follower) throw new Error(`No reactor is named ${name}`);
    return follower.catchUp();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.followers.values()].map((follower) => follower.stop()));
  }
}
