// The recorded runs in the store that a release keeps. Each function returns the queries that show its part.
import { ECHO_REQUIREMENT, initWithEchoProvider } from '../support/echo-provider/index.js';
import { type ApiRequest, type Ledger, tempDir, waitFor } from '../support/index.js';
import { killEverything, stoppedRun } from '../support/kills.js';
import { latestRun } from '../support/recorded-runs.js';
import { restObject, RuledStack } from '../support/rules-workload.js';
import { type Release, statePath } from './release.js';

const APPLY = ['apply', '-auto-approve'];
const TOKEN = 'CANARY-api-token';

const creating = (id: string) => ({ method: 'POST', where: ({ body }: ApiRequest) => body?.id === id });
const after = (name: string): string => `depends_on = [restapi_object.${name}]`;

function queriesOfRun(id: string): string[] {
  return ['', '/changes', '/steps', '/attempts'].map((part) => `/runs/${id}${part}`);
}

export async function lifeOfAStack(ledger: Ledger): Promise<{ queries: string[]; secrets: string[] }> {
  const resources = (spares: number): string =>
    [
      restObject('a', `port = 443, status = "ready", token = sensitive("${TOKEN}")`),
      restObject('b', 'port = 443', `${after('a')}\nlifecycle { ignore_changes = [data] }`),
      'resource "random_password" "p" { length = 24 }',
      `resource "terraform_data" "spare" { count = ${spares} }`,
      'output "id" { value = restapi_object.a.id }',
    ].join('\n');
  const rules = `retry: [{ match: '409', on: [create], backoff: 50ms }]
resources:
  - target: restapi_object.a
    write_only: [{ path: data.token, placeholder: '*****FILTERED*****' }]
    wait_for: { timeout: 60s, interval: 50ms, fields: { 'api_data["status"]': ready } }
`;
  const stack = await RuledStack.start(ledger, 'terraform', resources(2), rules);
  const { api, cli, workspace, state } = stack;
  let reads = 0;
  api.onRead((object) => (object.id === 'a' && ++reads === 1 ? { ...object, status: 'starting' } : object));
  api.mask('token');
  api.fail({ ...creating('a'), times: 1 }, 409, 'not yet');
  await cli.run(APPLY);
  const first = await latestRun(ledger, state);

  api.objects.get('a')!.port = 22;
  api.objects.get('b')!.port = 3389;
  await cli.run(['plan', '-out=saved.plan']);
  await cli.run(['apply', 'saved.plan']);

  await cli.run(['taint', 'restapi_object.b', '--reason', 'It is unwell', '--yes']);
  await cli.run(['untaint', 'restapi_object.b', '--yes']);
  workspace.write({ 'main.tf': resources(1) });
  await cli.run(['plan']);
  await cli.run(['orphans', 'remove', '--forget', '--yes']);
  // The engine alone, with its own locks.
  await workspace.run(['taint', 'terraform_data.spare[0]']);

  const parts = ['/versions', '/resources', '/outputs', '/runs', '/drift?all=true', '/secrets', '/graph'];
  parts.push('/blame?address=restapi_object.b&path=data.port', '/impact?target=restapi_object.a');
  parts.push('/objects?address=random_password.p', '/objects?address=restapi_object.a');
  return {
    queries: [...parts.map((part) => statePath(state, part)), ...queriesOfRun(first.id)],
    secrets: [TOKEN, (await stack.stored('p')).attributes.bcrypt_hash],
  };
}

export async function writeOnlyValues(ledger: Ledger): Promise<string[]> {
  const files = {
    'main.tf': `${ECHO_REQUIREMENT}resource "echo_thing" "a" { secret_wo = "CANARY-write-only" }`,
  };
  const workspace = ledger.workspace('terraform', 'write-only', files, { ECHO_HAS_SENSITIVE: '1' });
  await initWithEchoProvider(workspace);
  await ledger.cliIn(workspace).run(APPLY);
  return [statePath('write-only', '/secrets')];
}

/** One whose wait times out, and one whose create is refused. */
export async function failedApplies(
  ledger: Ledger,
): Promise<{ queries: string[]; run: Release['failedRun'] }> {
  const rules = `resources: [{ type: restapi_object, wait_for: { timeout: 1s, fields: { id: never } } }]`;
  const slow = await RuledStack.start(ledger, 'tofu', restObject('slow', 'size = 1'), rules);
  await slow.cli.attempt(APPLY);

  const resources = restObject('made', 'size = 1') + restObject('refused', 'size = 2', after('made'));
  const { api, cli, state } = await RuledStack.start(ledger, 'tofu', resources, '');
  api.fail(creating('refused'), 403, 'the quota is used up');
  await cli.attempt(APPLY);
  const { id } = await latestRun(ledger, state);
  return {
    queries: [statePath(slow.state, '/runs'), ...queriesOfRun(id), `/runs/${id}/calls`],
    run: { id, state, engine: 'tofu' },
  };
}

/** Kills an apply when it has made one object and is waiting for the next. */
async function killApply(ledger: Ledger): Promise<Release['killedRun']> {
  const resources = restObject('made', 'size = 1') + restObject('unanswered', 'size = 2', after('made'));
  const { api, cli, state } = await RuledStack.start(ledger, 'tofu', resources, '');
  const { held } = api.hold(creating('unanswered'));
  const apply = cli.spawn(APPLY, { env: { TMPDIR: tempDir('killed') } });
  await apply.waitForOutput(/restapi_object.unanswered: Creating/);
  await waitFor('the create', () => held.length > 0);
  const { id } = await latestRun(ledger, state);
  await waitFor('a heartbeat', async () => (await ledger.api(`/log?run=${id}&type=RunHeartbeat`)).items[0]);
  killEverything(apply);
  await stoppedRun(ledger, state);
  return { id, state, created: ['restapi_object.made'] };
}

/** One is recovered, one dismissed, and one is left for later releases to recover. */
export async function killedApplies(
  ledger: Ledger,
): Promise<{ queries: string[]; run: Release['killedRun'] }> {
  const [recovered, run] = [await killApply(ledger), await killApply(ledger)];
  const reason = 'The machine was lost';
  const { raisedDoubts: ids } = await ledger.api(`/runs/${recovered.id}/recovery`, { body: { reason } });
  await ledger.api(statePath(recovered.state, '/doubts/repeat'), { body: { ids } });
  const other = await killApply(ledger);
  const { raisedDoubts } = await ledger.api(`/runs/${other.id}/recovery`, { body: { dismiss: true } });
  await ledger.api(statePath(other.state, '/doubts/settle'), {
    body: { ids: raisedDoubts, how: 'dismissed', reason },
  });
  return {
    queries: [
      ...['/runs', '/versions', '/doubts'].map((part) => statePath(recovered.state, part)),
      `/runs/${recovered.id}/recoveries`,
      ...['', '/recovery'].map((part) => `/runs/${run.id}${part}`),
    ],
    run,
  };
}
