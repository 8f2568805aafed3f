import { encode } from '@msgpack/msgpack';
import { zipSync } from 'fflate';
import { ProtoMessage } from '#terraform';
import { CANARY, SECRET } from '../model/disclosure.js';
import { printState, PROVIDER, THING, type Attributes, type StateFile } from '../model/state-file.js';
import type { World } from '../world/world.js';

const CREATE = 1;
const MARKS = { password: true };

export function emptyState(world: World): StateFile {
  return { serial: 0, lineage: world.unique('lineage-'), things: {} };
}

export function newAttributes(world: World, { things }: StateFile): Attributes {
  const password = world.unique(SECRET);
  const copied = world.random.pick([
    password,
    ...Object.values(things).map((one) => one.attributes.password),
  ]);
  const [id, size] = [world.unique(`${CANARY}id-`), world.unique(`${CANARY}size-`)];
  return { id, size, password, url: `postgres://app:${copied}@db/app` };
}

/** The next serial, with a value that no other file has, so that each file is known by its bytes. */
export function changed(world: World, file: StateFile): StateFile {
  const { random } = world;
  const kept = Object.entries(file.things).filter(() => !random.chance(0.15));
  const [name, old] = random.chance(0.5) && kept.length > 0 ? random.pick(kept) : [world.unique('thing')];
  const fresh = newAttributes(world, file);
  const password = old && random.chance(0.5) ? old.attributes.password : fresh.password;
  const attributes = old ? { ...old.attributes, size: fresh.size, password } : fresh;
  const things = { ...Object.fromEntries(kept), [name]: { attributes, tainted: random.chance(0.1) } };
  return { ...file, serial: file.serial + 1, things };
}

export function opaqueFile(world: World): Buffer {
  return Buffer.concat([Buffer.from(world.unique(SECRET)), world.random.bytes(40)]);
}

/** As much of a saved plan as a recovery reads. */
export function planFile(prior: StateFile, created: readonly string[]): Buffer {
  const changes = created.map((name) =>
    ProtoMessage.of({
      8: `provider["${PROVIDER}"]`,
      9: ProtoMessage.of({ 1: CREATE }),
      13: `${THING}.${name}`,
    }),
  );
  const backend = ProtoMessage.of({ 1: 'http', 2: ProtoMessage.of({ 1: encode({}) }) });
  const tfplan = ProtoMessage.of({ 3: changes, 13: backend }).encode();
  return Buffer.from(zipSync({ tfplan, tfstate: printState(prior) }, { level: 0 }));
}

/** The plan's JSON, in which some of the objects have drifted. */
export function planJson(world: World, prior: StateFile, created: readonly string[]): Buffer {
  const resource = (name: string, change: object) => ({
    address: `${THING}.${name}`,
    mode: 'managed',
    type: THING,
    provider_name: PROVIDER,
    change: { before_sensitive: MARKS, after_sensitive: MARKS, ...change },
  });
  const drift = Object.entries(prior.things)
    .filter(() => world.random.chance(0.4))
    .map(([name, { attributes: before }]) =>
      resource(name, {
        actions: ['update'],
        before,
        after: { ...before, size: `${CANARY}drifted`, url: `${before.url}2` },
      }),
    );
  const changes = created.map((name) => resource(name, { actions: ['create'], before: null, after: {} }));
  return Buffer.from(
    JSON.stringify({ format_version: '1.2', resource_changes: changes, resource_drift: drift }),
  );
}
