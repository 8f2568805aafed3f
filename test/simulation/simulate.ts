import assert from 'node:assert';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DRIFT_REACTOR } from '#features/drift';
import { SECRETS_REACTOR } from '#features/secrets';
import { ALL_PARTITIONS, openEventStore } from '#store';
import { requireProgress, runClients } from './clients/clients.js';
import { runProtected } from './clients/reviewed-apply.js';
import { audit, rowsOf } from './model/audit.js';
import { Observer } from './model/observer.js';
import { injectFaults } from './world/faults.js';
import type { Owner } from './world/scheduler.js';
import { Server } from './world/server.js';
import { CALM } from './world/weather.js';
import { World } from './world/world.js';

const MAX_STEPS = 100_000;
/** Longer than any fault or delayed message lasts. */
const SETTLING_MS = 1000;
/** In memory where there is such a place, as waiting for a disk would take most of the time. */
const TEMP = existsSync('/dev/shm') ? '/dev/shm' : tmpdir();

/** Steps the world, checking it after each step, until `work` is done. */
async function runUntil<Result>(world: World, observer: Observer, owner: Owner, work: () => Promise<Result>) {
  const { scheduler } = world;
  let done: { result: Result } | undefined;
  scheduler.after(owner, 0, () => void work().then((result) => (done = { result }), world.fail));
  while (!done) {
    assert(scheduler.steps < MAX_STEPS, 'A request never ends.');
    await scheduler.step();
    if (world.failure) throw world.failure;
    const { writer } = world;
    world.writer = undefined;
    if (writer) await observer.catchUp();
    injectFaults(world, writer);
  }
  return done.result;
}

async function play(world: World): Promise<void> {
  const { scheduler, servers, clientHost, storeHost } = world;
  const observer = new Observer(world);
  const run = <Result>(owner: Owner, work: () => Promise<Result>) => runUntil(world, observer, owner, work);

  scheduler.current = storeHost;
  world.store = await openEventStore({ dataDirectory: join(world.directory, 'store') });
  await world.store.keyring.names();
  for (let count = world.random.pick([2, 2, 2, 2, 2, 3]); count > 0; count--)
    servers.push(new Server(world, `server-${count}`));
  await run(clientHost, () => runClients(world));
  if (world.hasProtection) await run(clientHost, () => runProtected(world));

  world.weather = CALM;
  world.note('calm');
  await run(clientHost, async () => {
    do await scheduler.moveTo(clientHost, SETTLING_MS);
    while (servers.some(({ incarnation }) => !incarnation.services || incarnation.resets.size > 0));
    await requireProgress(world);
  });
  const projecting = world.hasReadModels ? servers.map(({ incarnation }) => incarnation) : [];
  for (const incarnation of projecting) {
    const { models } = incarnation.services!;
    await run(incarnation, async () => {
      for (const state of models.setAside().keys()) await models.rebuild(state);
      await models.read((view) =>
        view.require(ALL_PARTITIONS, { reactors: [DRIFT_REACTOR, SECRETS_REACTOR] }),
      );
    });
  }
  const tables = [];
  for (const incarnation of projecting)
    tables.push(await run(incarnation, () => rowsOf(incarnation.services!.models)));
  await audit(world, tables);
}

/** Plays one seed. The world that it returns has the trace, and the failure if there was one. */
export async function simulate(seed: number): Promise<World> {
  const world = new World(seed, mkdtempSync(join(TEMP, 'tfledger-simulation-')));
  process.on('unhandledRejection', world.fail).on('uncaughtException', world.fail);
  await play(world).catch(world.fail);
  process.off('unhandledRejection', world.fail).off('uncaughtException', world.fail);
  world.disks.closeAll();
  rmSync(world.directory, { recursive: true });
  return world;
}
