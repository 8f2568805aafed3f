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

const things = (size: number, firstColour: string): string => `resource "restapi_object" "thing" {
  count = ${size}
  path  = "/things"
  data  = jsonencode({ id = "thing-\${count.index}", colour = count.index == 0 ? "${firstColour}" : "red" })
}`;

/** Copies the one applied object, in the state and in the API, which is much quicker than applying them all. */
async function multiply(ledger: Ledger, state: string, api: RestApi, size: number): Promise<void> {
  const file = JSON.parse((await ledger.readState(state)).toString());
  const [resource] = file.resources;
  const first = JSON.stringify(resource.instances[0]);
  for (let index = 1; index < size; index++) {
    const id = `thing-${index}`;
    resource.instances.push({ ...JSON.parse(first.replaceAll('thing-0', id)), index_key: index });
    api.objects.set(id, { ...api.objects.get('thing-0'), id });
  }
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
