import { PUSH, read, write } from '../commands/backend.js';
import type { Envelope } from '../commands/command.js';
import { parseState, printState } from '../model/state-file.js';
import { send } from '../world/network.js';
import type { World } from '../world/world.js';
import { anyBackend, type Backend } from './protocols.js';
import { changed, emptyState, opaqueFile } from './workload.js';

/** An engine that dies leaves its lock behind. */
async function underLock(
  world: World,
  on: Envelope,
  work: (backend: Backend) => Promise<unknown>,
  operation?: string,
) {
  const backend = anyBackend(world, on);
  if (!(await backend.lock(operation))) return;
  await work(backend);
  if (!world.random.chance(0.08)) await backend.unlock();
}

async function readAndWrite(world: World, on: Envelope, backend: Backend): Promise<void> {
  const { accepted } = await send(world, read(on));
  let file = parseState(accepted?.result) ?? emptyState(world);
  for (let writes = accepted ? 1 + world.random.below(2) : 0; writes > 0; writes--) {
    file = changed(world, file);
    await backend.write(printState(file, world.random.pick([2, 2, 0])));
  }
}

export function apply(world: World, on: Envelope) {
  return underLock(world, on, (backend) => readAndWrite(world, on, backend));
}

export function applyWithoutLock(world: World, on: Envelope) {
  return readAndWrite(world, on, anyBackend(world, on));
}

/** Another lineage, an old serial or an opaque file. */
function oddFile(world: World, { state }: Envelope): Buffer {
  const { random } = world;
  if (random.chance(0.3)) return opaqueFile(world);
  return printState(changed(world, random.pick([...state.versions, undefined])?.file ?? emptyState(world)));
}

export function push(world: World, on: Envelope) {
  const operation = world.random.pick([PUSH, undefined]);
  return underLock(world, on, (backend) => backend.write(oddFile(world, on)), operation);
}

export function strayWrite(world: World, on: Envelope) {
  return send(world, write(on, oddFile(world, on), world.random.pick([undefined, world.unique('lock')])));
}
