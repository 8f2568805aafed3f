import type { EventStore } from '#store';
import { Model } from '../model/model.js';
import { Disks } from './disks.js';
import { Random } from './random.js';
import { Scheduler, type Owner } from './scheduler.js';
import type { Server } from './server.js';
import { enterSimulation } from './virtual-node.js';
import { chooseWeather, type Fault, type Weather } from './weather.js';

/** Everything that one seed's servers, clients and checks share. */
export class World {
  readonly scheduler = new Scheduler();
  readonly disks = new Disks(this.scheduler);
  readonly model = new Model();
  readonly servers: Server[] = [];
  readonly storeHost: Owner = { skewMs: 0 };
  readonly clientHost: Owner = { skewMs: 0 };
  readonly trace: string[] = [];
  /** How often each fault, event and answer came about. */
  readonly counts = new Map<string, number>();
  readonly random: Random;
  readonly oldKey: Buffer;
  /** Set in the seeds that rotate the master key. */
  readonly newKey: Buffer | undefined;
  /** Projecting takes most of the time, so most seeds play only what needs none: the backend and edits. */
  readonly hasReadModels: boolean;
  /** They make most of the store's calls, so only some of the seeds with read models have them. */
  readonly hasReactors: boolean;
  /** Some of the others go on with a state protected. */
  readonly hasProtection: boolean;
  weather: Weather;
  /** The real store, free of faults. */
  store!: EventStore;
  storeIsDown = false;
  /** Set by a step that wrote to the store. */
  writer: Owner | undefined;
  failure: unknown;
  private lastNumber = 0;

  constructor(
    seed: number,
    readonly directory: string,
  ) {
    enterSimulation(this.scheduler, new Random(`entropy ${seed}`));
    this.random = new Random(`choices ${seed}`);
    this.weather = chooseWeather(this.random);
    this.hasReadModels = seed % 4 === 0;
    this.hasReactors = seed % 12 === 0;
    this.hasProtection = this.hasReadModels && !this.hasReactors;
    this.oldKey = this.random.bytes(32);
    this.newKey = this.random.chance(0.25) ? this.random.bytes(32) : undefined;
  }

  /** What an operator who follows the manual gives a server that starts now. */
  get masterKeys() {
    const { oldKey, newKey } = this;
    return this.model.rotated
      ? { masterKey: () => newKey! }
      : { masterKey: () => oldKey, newMasterKey: newKey };
  }

  readonly fail = (error: unknown): void => void (this.failure ??= error);

  note(what: string, detail = ''): void {
    this.counts.set(what, (this.counts.get(what) ?? 0) + 1);
    this.trace.push(`${this.scheduler.nowMs} ms, step ${this.scheduler.steps}: ${what} ${detail}`);
  }

  strikes(fault: Fault, detail?: string): boolean {
    const strikes = this.random.chance(this.weather[fault]);
    if (strikes) this.note(fault, detail);
    return strikes;
  }

  latencyMs(): number {
    const { random } = this;
    return random.below(random.chance(this.weather.slowMessage) ? random.pick([30, 100, 600]) : 4);
  }

  unique(prefix: string): string {
    return `${prefix}${++this.lastNumber}`;
  }
}
