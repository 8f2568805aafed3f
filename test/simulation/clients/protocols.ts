import * as http from '../commands/backend.js';
import * as cloud from '../commands/cloud.js';
import type { Envelope } from '../commands/command.js';
import { send } from '../world/network.js';
import type { World } from '../world/world.js';

/** One engine's dealings with its backend. Each step tells whether it was accepted. */
export interface Backend {
  lock(operation?: string): Promise<unknown>;
  write(bytes: Buffer): Promise<unknown>;
  unlock(): Promise<unknown>;
}

function httpBackend(world: World, on: Envelope): Backend {
  let id: string | undefined;
  return {
    lock: async (operation) =>
      (await send(world, http.lock(on, (id = world.unique('lock')), operation))).accepted,
    write: async (bytes) => (await send(world, http.write(on, bytes, id))).accepted,
    unlock: () => send(world, http.unlock(on, id!)),
  };
}

function cloudBackend(world: World, on: Envelope): Backend {
  let force = false;
  return {
    async lock(operation) {
      force = operation === http.PUSH;
      if (world.random.chance(0.2)) await send(world, cloud.tag(on, world.random.pick(['a', 'b', 'c'])));
      return (await send(world, cloud.lock(on))).accepted;
    },
    async write(bytes) {
      if (!force && !(await send(world, cloud.announce(on, bytes))).accepted) return false;
      return (await send(world, cloud.write(on, bytes, force))).accepted;
    },
    unlock: () => send(world, cloud.unlock(on)),
  };
}

/** The engines of one seed speak both protocols to the same states. */
export function anyBackend(world: World, on: Envelope): Backend {
  return (world.random.chance(0.4) ? cloudBackend : httpBackend)(world, on);
}
