import { Pipeline } from '#bus';
import type { Operation } from '#contract';
import type { Principal } from '#core';
import { driftReactor } from '#features/drift';
import { secretsReactor } from '#features/secrets';
import { DEFAULT_LIMITS, Ledger, Reactors, ReadModels } from '#store';
import { FORMATS, HANDLERS, PROJECTIONS } from '../../../apps/server/src/features.js';
import { requireNothingInClear } from '../model/disclosure.js';
import { remoteStore } from './remote-store.js';
import type { Owner } from './scheduler.js';
import type { World } from './world.js';
import { rmSync } from 'node:fs';
import { join } from 'node:path';

const RUN_LEASE_MS = 500;

/** In a seed without read models there is only the ledger. */
export interface Services {
  readonly ledger: Ledger;
  readonly models: ReadModels;
  readonly reactors: Reactors;
  /** As the buses would. A list gets up to 500 items. */
  ask(operation: Operation, caller: Principal, input: object): Promise<any>;
}

/** A server from one start to its crash. */
export interface Incarnation extends Owner {
  /** Absent while it starts. */
  services?: Services;
  /** One for each open request, to tell its client of a crash. */
  readonly resets: Set<() => void>;
}

/** An error that an injected fault explains. Any other is a failure. */
export function isFault(error: any): boolean {
  return error?.kind === 'unavailable' || error?.code === 'SQLITE_FULL' || error?.code === 'ENOSPC';
}

export function openLedger(world: World, store = world.store): Promise<Ledger> {
  return Ledger.open({
    store,
    formats: FORMATS,
    ...world.masterKeys,
    limits: { ...DEFAULT_LIMITS, runLeaseMs: RUN_LEASE_MS },
    clock: () => new Date(Date.now()),
    newId: () => world.random.uuid(),
  });
}

export function withPipeline(services: Omit<Services, 'ask'>, hasReactors = true): Services {
  const reactors = hasReactors ? services.reactors : { catchUp: async () => {} };
  const pipeline = new Pipeline(HANDLERS, { ...services, reactors });
  return {
    ...services,
    ask: (operation, caller, input) => pipeline.run({ operation, caller, input: { limit: 500, ...input } }),
  };
}

/** A real ledger with its own read models and reactors. Only its directory outlasts a crash. */
export class Server {
  incarnation!: Incarnation;
  private readonly directory: string;

  constructor(
    private readonly world: World,
    readonly name: string,
  ) {
    this.directory = join(world.directory, name);
    this.start(0, 0);
  }

  crash(): void {
    const { world, incarnation } = this;
    incarnation.dead = true;
    requireNothingInClear(this.directory);
    world.disks.close(incarnation);
    for (const reset of incarnation.resets) reset();
    if (world.random.chance(0.15)) {
      world.note('lostDirectory', this.name);
      rmSync(this.directory, { recursive: true, force: true });
    }
    this.start(world.random.below(150), incarnation.skewMs);
  }

  private start(delayMs: number, skewMs: number): void {
    const { world } = this;
    const incarnation: Incarnation = (this.incarnation = { skewMs, resets: new Set() });
    world.scheduler
      .moveTo(incarnation, delayMs)
      .then(async () => (incarnation.services = await this.open(incarnation)))
      .catch((error) => (isFault(error) ? this.crash() : world.fail(error)));
  }

  private async open(incarnation: Incarnation): Promise<Services> {
    const { world, directory } = this;
    const report = (error: unknown) => isFault(error) || world.fail(error);
    const ledger = await openLedger(world, remoteStore(world, incarnation));
    if (!world.hasReadModels) return withPipeline({ ledger, models: { ledger } } as Services);
    const models = await ReadModels.open(ledger, PROJECTIONS, directory, report);
    const reactors = new Reactors(ledger, directory, report);
    for (const reactor of world.hasReactors ? [driftReactor, secretsReactor] : [])
      await reactors.start(reactor(models));
    return withPipeline({ ledger, models, reactors }, world.hasReactors);
  }
}
