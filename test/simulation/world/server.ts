import { Pipeline } from '#bus';
import type { Operation } from '#contract';
import type { Principal } from '#core';
import { driftReactor } from '#features/drift';
import { secretsReactor } from '#features/secrets';
import { DEFAULT_LIMITS, Ledger, ReadModels, type Projection } from '#store';
import { FORMATS, HANDLERS, PROJECTIONS } from '../../../apps/server/src/features.js';
import { requireNothingInClear } from '../model/disclosure.js';
import { remoteStore } from './remote-store.js';
import type { Owner } from './scheduler.js';
import type { World } from './world.js';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const RUN_LEASE_MS = 500;

/** In a seed without read models there is only the ledger. */
export interface Services {
  readonly ledger: Ledger;
  readonly models: ReadModels;
  /** The states in which this server's planted bug has struck. */
  readonly struck: Set<string>;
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

class PlantedBug extends Error {}

/** It comes after all the others, so their rows are written when it throws, and some may be committed. */
function faultyProjection(world: World, struck: Set<string>): Projection {
  return {
    revision: 1,
    async onEvent({ event }, { partition, tables, breathe, load }) {
      await breathe();
      if (world.strikes('slowProjection', partition)) {
        await load(() => sleep(world.random.below(300)));
        if (
          tables.database
            .prepare('SELECT 1 FROM progress WHERE partition = ? AND claim IS NOT NULL')
            .get(partition)
        )
          world.note('partialCommit', partition);
      }
      if (event.state === undefined || !world.strikes('projectionBug', partition)) return;
      struck.add(partition);
      throw new PlantedBug();
    },
  };
}

export function withPipeline(services: Omit<Services, 'ask'>): Services {
  const pipeline = new Pipeline(HANDLERS, services);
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
    const onError = (error: unknown) => isFault(error) || error instanceof PlantedBug || world.fail(error);
    const struck = new Set<string>();
    const ledger = await openLedger(world, remoteStore(world, incarnation));
    if (!world.hasReadModels)
      return withPipeline({ ledger, struck, models: { read: (use: any) => use() } as ReadModels });
    const projections = [...PROJECTIONS, faultyProjection(world, struck)];
    // Time stands still within a step, so only with 0 does a state give way in the middle of an event.
    const holdMs = world.random.pick([0, 0, 10]);
    const models = await ReadModels.open(ledger, { projections, directory, onError, holdMs });
    const reactors = [driftReactor(models), secretsReactor(models)];
    await models.follow(world.hasReactors ? reactors : []);
    for (const { name } of world.hasReactors ? [] : reactors)
      models.addReactor({ name, wants: () => false, react: async () => {} });
    return withPipeline({ ledger, models, struck });
  }
}
