import assert from 'node:assert';
import { forceUnlock, lock, PUSH, write } from '../commands/backend.js';
import type { Command, Envelope } from '../commands/command.js';
import { printState } from '../model/state-file.js';
import { send } from '../world/network.js';
import type { World } from '../world/world.js';
import { apply, applyWithoutLock, push, strayWrite } from './engine.js';
import { administer, ask, edit, unblock } from './operator.js';
import { recordedApply } from './recorded-apply.js';
import { changed, emptyState } from './workload.js';

const BACKEND_JOBS = [apply, apply, applyWithoutLock, push, strayWrite, unblock, edit, administer];
const ALL_JOBS = [
  ...BACKEND_JOBS,
  ...Array<typeof recordedApply>(8).fill(recordedApply),
  edit,
  edit,
  ask,
  ask,
  ask,
];

/** Each seed has its own mix of jobs. Most are short, as what goes wrong mostly needs only a few. */
export async function runClients(world: World): Promise<void> {
  const { random, scheduler, model } = world;
  const jobs = Array.from({ length: 8 }, () => random.pick(world.hasReadModels ? ALL_JOBS : BACKEND_JOBS)!);
  const states = model.states.slice(0, random.pick([1, 1, 2]));
  // Drift takes an apply and then a recorded plan of the same state, which two jobs seldom reach.
  const usualJobs = world.hasReactors ? 5 : 2;
  const jobsEach = random.chance(0.03) ? 10 : usualJobs;
  const client = async (actor: string) => {
    for (let count = 0; count < jobsEach; count++) {
      await scheduler.moveTo(world.clientHost, random.below(120));
      const on = { sender: { actor }, state: random.pick(states) };
      if (random.chance(0.3)) await unblock!(world, on);
      await random.pick(jobs)(world, on);
    }
  };
  await Promise.all(['a', 'b', 'c'].slice(0, 2 + random.below(2)).map((name) => client(`client-${name}`)));
}

/** Whatever happened, a state takes a write again once the faults are over. */
export async function requireProgress(world: World): Promise<void> {
  const on: Envelope = { sender: { actor: 'last' }, state: world.random.pick(world.model.states) };
  const file = printState(changed(world, emptyState(world)));
  const commands: Command<void>[] = [forceUnlock(on), lock(on, 'last', PUSH), write(on, file, 'last')];
  for (const command of commands)
    assert((await send(world, command)).accepted, `With no fault left, ${command.name} still fails.`);
}
