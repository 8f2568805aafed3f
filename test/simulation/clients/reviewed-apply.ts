import { read } from '../commands/backend.js';
import type { Envelope } from '../commands/command.js';
import { rollback } from '../commands/edits.js';
import { clear, protect, review } from '../commands/review.js';
import type { RunModel } from '../model/run-model.js';
import { parseState } from '../model/state-file.js';
import { send } from '../world/network.js';
import type { World } from '../world/world.js';
import { apply, applyWithoutLock, push } from './engine.js';
import { unblock } from './operator.js';
import { anyBackend } from './protocols.js';
import { createAll, newNames, recordPlan, startRecording } from './recorded-apply.js';
import { emptyState } from './workload.js';

const WRITERS = ['writer-a', 'writer-b', 'writer-c'];

async function planned(world: World, starter: Envelope, names: readonly string[]) {
  const job = await startRecording(world, starter);
  const state = job && (await send(world, read(job.on))).accepted;
  const prior = state && (state.result ? parseState(state.result) : emptyState(world));
  if (!job || !prior || !(await recordPlan(world, job, prior, names))) return undefined;
  return (await job.recorder.flush()) ? { ...job, prior, run: job.on.sender.run!.model } : undefined;
}

/** Some go on without a clearance, as a runner that knows nothing of protections does. */
async function applyAs(world: World, starter: Envelope, plan: RunModel): Promise<void> {
  const { random } = world;
  const names = random.chance(0.15) ? newNames(world) : plan.creates;
  const job = await planned(world, starter, names);
  if (!job) return;
  const isCleared = (await send(world, clear(job.on, plan))).accepted?.result.cleared;
  const backend = anyBackend(world, job.on);
  let outcome: boolean | 'killed' = false;
  if ((isCleared || random.chance(0.5)) && (await backend.lock())) {
    outcome = await createAll(world, job, backend, job.prior, names);
    if (outcome === 'killed') return unblock!(world, starter);
    await backend.unlock();
  }
  await job.recorder.finish(outcome);
}

async function reviewedApply(world: World, on: Envelope): Promise<void> {
  const { random } = world;
  const anyone = (): Envelope => ({ ...on, sender: { actor: random.pick(WRITERS) } });
  const job = await planned(world, on, newNames(world));
  if (!job || !(await job.recorder.finish(true))) return;
  const giveVerdict = (approves: boolean) => send(world, review(anyone(), job.run, approves));
  await giveVerdict(true);
  await giveVerdict(random.chance(0.9));
  await Promise.all([
    applyAs(world, anyone(), job.run),
    random.chance(0.6) && applyAs(world, anyone(), job.run),
    random.chance(0.2) &&
      world.scheduler.moveTo(world.clientHost, random.below(300)).then(() => giveVerdict(false)),
  ]);
}

async function rollBack(world: World, on: Envelope): Promise<void> {
  const { versions } = on.state;
  if (versions[0]?.file && versions.at(-1)?.file) await send(world, rollback(on, 1));
}

/** Protects a state as the other clients left it, locks and all, and then has writers try every way to a version. Its admin still edits it. */
export async function runProtected(world: World): Promise<void> {
  const { random } = world;
  const state = world.model.states[0]!;
  if (!(await send(world, protect({ sender: { actor: 'owner' }, state }))).accepted) return;
  const [reviewer, other] = WRITERS.map((actor): Envelope => ({ sender: { actor }, state }));
  await unblock!(world, { sender: { actor: random.pick(['owner', 'writer-a']) }, state });
  const unapproved = async () => {
    for (let count = 0; count < 3; count++) {
      await world.scheduler.moveTo(world.clientHost, random.below(300));
      await random.pick([apply, applyWithoutLock, push, rollBack])(world, other!);
    }
  };
  await Promise.all([reviewedApply(world, reviewer!), unapproved()]);
  await rollBack(world, { sender: { actor: 'owner' }, state });
}
