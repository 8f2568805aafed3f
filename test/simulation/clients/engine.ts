import { lock, PUSH, read, unlock, write } from '../commands/backend.js';
import type { Envelope } from '../commands/command.js';
import { parseState, printState } from '../model/state-file.js';
import { send } from '../world/network.js';
import type { World } from '../world/world.js';
import { changed, emptyState, opaqueFile } from './workload.js';

/** An engine that dies leaves its lock behind. */
async function underLock(
  world: World,
  on: Envelope,
  work: (id: string) => Promise<unknown>,
  operation?: string,
) {
  const id = world.unique('lock');
  if (!(await send(world, lock(on, id, operation))).accepted) return;
  await work(id);
  if (!world.random.chance(0.08)) await send(world, unlock(on, id));
}

async function readAndWrite(world: World, on: Envelope, lockId?: string): Promise<void> {
  const { accepted } = await send(world, read(on));
  let file = parseState(accepted?.result) ?? emptyState(world);
  for (let writes = accepted ? 1 + world.random.below(2) : 0; writes > 0; writes--) {
    file = changed(world, file);
    await send(world, write(on, printState(file, world.random.pick([2, 2, 0])), lockId));
  }
}

export function apply(world: World, on: Envelope) {
  return underLock(world, on, (id) => readAndWrite(world, on, id));
}

export function applyWithoutLock(world: World, on: Envelope) {
  return readAndWrite(world, on);
}

/** Another lineage, an old serial or an opaque file. */
function oddFile(world: World, { state }: Envelope): Buffer {
  const { random } = world;
  if (random.chance(0.3)) return opaqueFile(world);
  return printState(changed(world, random.pick([...state.versions, undefined])?.file ?? emptyState(world)));
}

export function push(world: World, on: Envelope) {
  const operation = world.random.pick([PUSH, undefined]);
  return underLock(world, on, (id) => send(world, write(on, oddFile(world, on), id)), operation);
}

export function strayWrite(world: World, on: Envelope) {
  return send(world, write(on, oddFile(world, on), world.random.pick([undefined, world.unique('lock')])));
}
