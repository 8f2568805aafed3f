import { rebuild, rebuildState, rotate } from '../commands/administration.js';
import { forceUnlock, remove } from '../commands/backend.js';
import type { Command, Envelope } from '../commands/command.js';
import { flipTaint, importFile, rollback } from '../commands/edits.js';
import * as queries from '../commands/queries.js';
import { recover } from '../commands/runs.js';
import { CANARY } from '../model/disclosure.js';
import { printState } from '../model/state-file.js';
import { send } from '../world/network.js';
import type { World } from '../world/world.js';
import { changed, emptyState } from './workload.js';

/** Each looks at the model, as a person looks at a screen, and gives a command if one makes sense. */
type Choice = (world: World, on: Envelope) => Command<any> | undefined;

const runsOf = ({ model }: World, on: Envelope) =>
  [...model.runs.values()].filter(({ state }) => state === on.state);

function anyReadable({ random }: World, { state }: Envelope) {
  const version = 1 + random.below(state.versions.length);
  const file = state.versions[version - 1]?.file;
  return file && { version, name: random.pick(Object.keys(file.things)) };
}

const unblocking: Choice = (world, on) => {
  const { random } = world;
  const { lock } = on.state.now;
  const stuck = runsOf(world, on).filter(
    (run) => run.id === lock?.runId || run.unsettledObjects().length > 0,
  );
  const request = { force: random.chance(0.7), dismiss: random.chance(0.1), reason: `${CANARY}reason` };
  if (stuck.length > 0 && random.chance(0.8)) return recover(on, random.pick(stuck), request);
  return lock && forceUnlock(on, random.pick([lock.id, undefined]));
};

const editing: Choice = (world, on) => {
  const { random } = world;
  const [latest, old] = [on.state.versions.at(-1)?.file, anyReadable(world, on)];
  if (random.chance(0.15)) return remove(on);
  const taint = latest && flipTaint(on, random.pick(Object.keys(latest.things)));
  if (!world.hasReadModels) return taint;
  if (!latest || !old || random.chance(0.2))
    return importFile(on, printState(changed(world, emptyState(world))), random.chance(0.5));
  return random.chance(0.4) ? rollback(on, old.version) : taint;
};

const querying: Choice = (world, on) => {
  const { random } = world;
  const [object, run] = [anyReadable(world, on), random.pick(runsOf(world, on))];
  return random.pick([
    queries.summary(on),
    queries.listed(on),
    queries.versions(on),
    queries.rejected(on),
    ...(world.hasReactors ? [queries.findings(on, world.model)] : []),
    ...(object ? [queries.show, queries.blame].map((query) => query(on, object.version, object.name)) : []),
    ...(run ? [queries.calls(on, run)] : []),
  ]);
};

const administering: Choice = ({ model, newKey, hasReadModels, random }, on) => {
  if (newKey && !model.rotated) return rotate(on, model);
  return hasReadModels ? random.pick([rebuild(on, model), rebuildState(on)]) : undefined;
};

export const [unblock, edit, ask, administer] = [unblocking, editing, querying, administering].map(
  (choose) => async (world: World, on: Envelope) => {
    const command = choose(world, on);
    if (command) await send(world, command);
  },
);
