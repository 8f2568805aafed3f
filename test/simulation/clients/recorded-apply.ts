import { isDeepStrictEqual } from 'node:util';
import { read } from '../commands/backend.js';
import type { Envelope } from '../commands/command.js';
import { record, start, upload } from '../commands/runs.js';
import { parseState, printState, PROVIDER, THING, type StateFile } from '../model/state-file.js';
import { send } from '../world/network.js';
import type { World } from '../world/world.js';
import { unblock } from './operator.js';
import { anyBackend, type Backend } from './protocols.js';
import { emptyState, newAttributes, planFile, planJson } from './workload.js';

/** Sends a run's records in order, each batch beginning with the first that was not acknowledged. */
class Recorder {
  private acknowledged = 0;

  constructor(
    private readonly world: World,
    private readonly on: Envelope,
  ) {}

  add(type: string, fields: object = {}): void {
    this.on.sender.run!.model.sent.push({ type, at: this.world.scheduler.nowMs, ...fields });
  }

  /** Whether the run may go on. */
  async flush(): Promise<boolean> {
    const receipt = (await send(this.world, record(this.on, this.acknowledged))).accepted?.result;
    this.acknowledged = receipt?.nextRecord ?? this.acknowledged;
    return receipt !== undefined && !receipt.fenced && !receipt.blockedBy;
  }

  /** Whether the ledger has the run's end. */
  async finish(hasSucceeded: boolean): Promise<boolean> {
    this.add('RunFinished', {
      outcome: hasSucceeded ? 'succeeded' : 'failed',
      exitCode: hasSucceeded ? 0 : 1,
    });
    await this.flush();
    return this.acknowledged === this.on.sender.run!.model.sent.length;
  }
}

interface Job {
  readonly on: Envelope;
  readonly recorder: Recorder;
}

export async function startRecording(world: World, starter: Envelope): Promise<Job | undefined> {
  const session = (await send(world, start(starter, world.model))).accepted?.result;
  if (!session) return undefined;
  const run = { token: session.token, model: world.model.runs.get(session.id)! };
  const on = { ...starter, sender: { ...starter.sender, run } };
  return { on, recorder: new Recorder(world, on) };
}

export function newNames(world: World): string[] {
  return Array.from({ length: 1 + world.random.below(2) }, () => world.unique('made'));
}

export async function recordPlan(
  world: World,
  { on, recorder }: Job,
  prior: StateFile,
  names: readonly string[],
) {
  on.sender.run!.model.creates = names;
  if (!(await send(world, upload(on, 'plan-file', planFile(prior, names)))).accepted) return false;
  if (!(await send(world, upload(on, 'plan-json', planJson(world, prior, names)))).accepted) return false;
  recorder.add('PlanRecorded', { mode: 'normal', refreshed: true, targets: [] });
  return true;
}

/** Returns whether every object was made and saved. */
export async function createAll(
  world: World,
  { on, recorder }: Job,
  backend: Backend,
  prior: StateFile,
  names: readonly string[],
) {
  const { random } = world;
  recorder.add('ApplyStarted');
  if (!(await recorder.flush())) return false;
  // The engine reads the state again, and refuses a plan that has gone stale.
  const again = (await send(world, read(on))).accepted;
  if (!again || (again.result ? !isDeepStrictEqual(parseState(again.result), prior) : prior.serial > 0))
    return false;

  let file = prior;
  let saved = false;
  for (const [index, name] of names.entries()) {
    const call = index + 1;
    const target = { provider: PROVIDER, resourceType: THING, address: `${THING}.${name}` };
    recorder.add('CallStarted', { call, method: 'ApplyResourceChange', operation: 'create', ...target });
    if (!(await recorder.flush())) {
      recorder.add('CallFailed', { call, reason: 'not-sent' });
      return false;
    }
    if (random.chance(0.3)) await recorder.flush();
    if (random.chance(0.2)) await world.scheduler.moveTo(world.clientHost, random.below(1000));
    const attributes = newAttributes(world, file);
    recorder.add('CallSucceeded', {
      call,
      object: { value: attributes, schemaVersion: 0, sensitive: [['password']] },
    });
    if (random.chance(0.8)) await recorder.flush();
    if (random.chance(0.3)) return 'killed';
    file = {
      ...file,
      serial: file.serial + 1,
      things: { ...file.things, [name]: { attributes, tainted: false } },
    };
    const saves = call === names.length || random.chance(0.4);
    saved = saves && Boolean(await backend.write(printState(file)));
  }
  return saved;
}

export async function recordedApply(world: World, starter: Envelope): Promise<void> {
  const job = await startRecording(world, starter);
  if (!job) return;
  const { on, recorder } = job;
  const backend = anyBackend(world, on);
  let outcome: boolean | 'killed' = false;
  if (await backend.lock()) {
    const { accepted } = await send(world, read(on));
    const prior = accepted && (accepted.result ? parseState(accepted.result) : emptyState(world));
    const names = newNames(world);
    if (prior && (await recordPlan(world, job, prior, names)))
      outcome = await createAll(world, job, backend, prior, names);
    if (outcome === 'killed') return world.random.chance(0.7) ? unblock!(world, starter) : undefined;
    await backend.unlock();
  }
  await recorder.finish(outcome);
}
