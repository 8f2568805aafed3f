import type { World } from './world.js';

const CLOCK_JUMPS_MS = [300, 5000, 3_600_000, 48 * 3_600_000];
const MAX_FAULT_MS = 600;

/** The faults that fall between two steps. `writer` is whoever has just written to the store. */
export function injectFaults(world: World, writer: unknown): void {
  const { random, scheduler, disks, storeHost } = world;
  const forAWhile = (set: (on: boolean) => void) => {
    set(true);
    scheduler.after(storeHost, random.below(MAX_FAULT_MS), () => set(false));
  };

  const writing = world.servers.find(({ incarnation }) => incarnation === writer);
  if (writing && world.strikes('crashAfterWrite', writing.name)) writing.crash();

  const server = random.pick(world.servers);
  if (world.strikes('crash', server.name)) server.crash();
  if (world.strikes('clockJump', server.name))
    server.incarnation.skewMs += random.pick(CLOCK_JUMPS_MS) * random.pick([1, -1]);
  if (world.strikes('outage')) forAWhile((on) => (world.storeIsDown = on));
  if (world.strikes('fullDisk')) {
    const owner = random.pick([storeHost, server.incarnation]);
    forAWhile((on) => disks.setFull(owner, on));
  }
}
