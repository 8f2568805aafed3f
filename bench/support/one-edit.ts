import {
  type Engine,
  type Env,
  type Ledger,
  RestApi,
  restapiRequirement,
  tempDir,
  type Workspace,
} from '../../test/support/index.js';
import { settle } from './backend.js';

/** The tap turns these off by itself, which would flatter it. */
const SDK_LOGS_OFF = { TF_LOG_SDK: 'off', TF_LOG_SDK_PROTO: 'off', TF_LOG_SDK_FRAMEWORK: 'off' };

/** As on a machine that has run tfledger before, schemas are cached after the first round. */
export const engineEnv = (): Env => ({ ...SDK_LOGS_OFF, XDG_CACHE_HOME: tempDir('cache') });

/** The engine's time grows with the square of one resource's instances. */
const MAX_COUNT = 1000;

const blocksOf = (size: number): { name: string; first: number; count: number }[] =>
  Array.from({ length: Math.ceil(size / MAX_COUNT) }, (_, block) => ({
    name: `thing${block || ''}`,
    first: block * MAX_COUNT,
    count: Math.min(MAX_COUNT, size - block * MAX_COUNT),
  }));

const things = (size: number, firstColour: string): string =>
  blocksOf(size)
    .map(
      ({ name, first, count }) => `resource "restapi_object" "${name}" {
  count = ${count}
  path  = "/things"
  data  = jsonencode({ id = "thing-\${${first} + count.index}", colour = count.index == 0 ? "${first === 0 ? firstColour : 'red'}" : "red" })
}`,
    )
    .join('\n');

/** Copies the one applied object, in the state and in the API, which is much quicker than applying them all. */
async function multiply(ledger: Ledger, state: string, api: RestApi, size: number): Promise<void> {
  const file = JSON.parse((await ledger.readState(state)).toString());
  const [resource] = file.resources;
  const model = JSON.stringify(resource.instances[0]);
  file.resources = blocksOf(size).map(({ name, first, count }) => ({
    ...resource,
    name,
    instances: Array.from({ length: count }, (_, index) => {
      const id = `thing-${first + index}`;
      api.objects.set(id, { ...api.objects.get('thing-0'), id });
      return { ...JSON.parse(model.replaceAll('thing-0', id)), index_key: index };
    }),
  }));
  await ledger.writeState(state, JSON.stringify({ ...file, serial: file.serial + 1 }, null, 2));
  await settle(ledger, state);
}

/** Applied objects behind an API, and a configuration that changes the first of them. */
export async function oneEditAmong(
  size: number,
  ledger: Ledger,
  engine: Engine,
  env: Env,
): Promise<{ api: RestApi; state: string; workspace: Workspace }> {
  const [api, state] = [await RestApi.start(), crypto.randomUUID()];
  const files = { 'providers.tf': restapiRequirement() + api.provider(), 'main.tf': things(1, 'red') };
  const workspace = ledger.workspace(engine, state, files, env);
  await workspace.init();
  await workspace.apply();
  await multiply(ledger, state, api, size);
  // A quick plan compares the configuration with the last recorded apply's.
  workspace.write({ 'main.tf': things(size, 'red') });
  await ledger.cliIn(workspace).run(['apply', '-auto-approve']);
  await settle(ledger, state);
  workspace.write({ 'main.tf': things(size, 'blue') });
  return { api, state, workspace };
}
