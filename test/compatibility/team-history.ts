// What a team adds to the store that a release keeps. Each function returns the queries that show its part.
import { createHash } from 'node:crypto';
import { APPLY, blockOf, idOf, Site, thing } from '../support/cloud.js';
import type { SsoLedger } from '../support/identity-provider/index.js';
import { type Ledger, lockInfo, stateOf, Workspace } from '../support/index.js';
import { reviewedStack, runIn, tokensOf } from '../support/reviews.js';
import { restObject, RuledStack } from '../support/rules-workload.js';
import { statePath } from './release.js';

const partsOf = (state: string, ...parts: string[]): string[] => parts.map((part) => statePath(state, part));

export async function sessions(sso: SsoLedger): Promise<string[]> {
  const { ledger } = sso;
  const terminal = sso.newMachine();
  await sso.login(terminal, 'alice');
  await terminal.run(['logout']);
  const token = await sso.signIn('bob');
  const [code_verifier, redirectUri] = ['a-verifier', 'http://localhost:10000/login'];
  const challenge = createHash('sha256').update(code_verifier).digest('base64url');
  const { code } = await ledger.api('/engine-logins', { body: { challenge, redirectUri }, token });
  const form = new URLSearchParams({ code, code_verifier, redirect_uri: redirectUri });
  await ledger.download('/cloud/oauth/token', { body: form.toString(), token: null });
  await ledger.cli.run(['session', 'revoke', '--actor', 'bob@example.com']);
  return ['/log?type=SessionStarted'];
}

/** A rejection, an approved apply that fails and is resumed, an override, and a write that nobody approved. */
export async function reviews(ledger: Ledger): Promise<string[]> {
  const tokens = await tokensOf(ledger, { author: 'writer', reviewer: 'writer' });
  const second = restObject('b', 'size = 2', 'depends_on = [restapi_object.a]');
  const stack = await reviewedStack(ledger, tokens, 'terraform', restObject('a', 'size = 1') + second);
  const { api, admin, author, reviewer, workspace, state } = stack;
  await stack.protect('--approvals', '1');
  await reviewer.run(['reject', await stack.plan(), '--reason', 'Not today']);
  const approved = await stack.approved();
  api.fail({ method: 'POST', where: ({ body }) => body?.id === 'b', times: 1 }, 403, 'the quota is used up');
  await author.run(['resume', runIn(await author.attempt(['apply', '--approved', approved])), '--yes']);
  workspace.write({ 'more.tf': thing('c') });
  await admin.run([...APPLY, '--override', 'An outage']);

  const lock = lockInfo();
  for (const body of [lock, lock]) await ledger.download('/state/late', { method: 'LOCK', body });
  await ledger.cli.run(['protect', 'late', '--approvals', '1']);
  await ledger.writeState(`late?ID=${lock.ID}`, stateOf(1, {}));
  await ledger.cli.run(['unprotect', 'late', '--yes']);
  return [
    '/protections',
    `/runs/${approved}/review`,
    ...partsOf(state, '/runs'),
    ...partsOf('late', '/versions'),
  ];
}

export async function checksAndAllowances(ledger: Ledger): Promise<string[]> {
  const state = 'checked';
  const add = (name: string, sql: string) => ledger.api('/checks', { body: { name, sql, scope: state } });
  await add('open', "SELECT address FROM resources WHERE attributes ->> '$.port' = 22");
  await add('broken', "SELECT address FROM resources WHERE json(attributes ->> '$.id') = 1");
  const versions = [
    { a: { id: 'x', port: 22 } },
    { b: { id: 'x', port: 22 } },
    { b: { id: 'x', token: 'a-plain-word' } },
  ];
  for (const [index, things] of versions.entries()) {
    await ledger.writeState(state, stateOf(index + 1, things));
    await ledger.cli.attempt(['checks']);
  }
  await ledger.api('/checks/open/blocking', { method: 'PUT', body: { blocking: true } });
  await ledger.api('/checks/broken', { method: 'DELETE' });
  const allowances = statePath(state, '/secrets/allowances');
  await ledger.api(allowances, { body: { address: 'test_thing.b', path: 'token', reason: 'It is a name' } });
  const [{ id }] = (await ledger.api(allowances)).items;
  await ledger.api(`${allowances}/${id}/revocation`, { body: {} });
  return ['/violations?all=true', allowances];
}

export async function quickPlansAndAcceptedDrift(ledger: Ledger): Promise<string[]> {
  const resources = (size: number) =>
    restObject('a', `size = ${size}`) +
    restObject('b', 'port = 443', 'lifecycle { ignore_changes = [data] }');
  const { api, cli, workspace, state } = await RuledStack.start(ledger, 'tofu', resources(1), '');
  await cli.run(APPLY);
  workspace.write({ 'main.tf': resources(2) });
  const quick = runIn(await cli.run([...APPLY, '--quick']));
  api.objects.get('b')!.port = 22;
  await cli.attempt(['drift', 'check']);
  await cli.run(['drift', 'accept', 'restapi_object.b', '--reason', 'It is meant']);
  return [`/runs/${quick}`, ...partsOf(state, '/drift?all=true', '/drift/seen')];
}

/** A mirrored state that is edited, written from outside and migrated to a workspace, and the life of another workspace. */
export async function mirrorsAndWorkspaces(ledger: Ledger): Promise<string[]> {
  const old = new Workspace('terraform', { files: { 'main.tf': thing('a') } });
  const cli = ledger.cliIn(old).with({ env: { TFLEDGER_STATE: 'moved' } });
  await cli.run(APPLY);
  await cli.run(['taint', 'terraform_data.a', '--yes']);
  await old.apply();
  await cli.run(['plan']);
  await cli.run(['migrate', '--organization', 'acme', '--yes']);
  await cli.run(['workspace', 'unbind', 'acme/moved', '--yes']);
  await cli.run(['workspace', 'bind', 'acme/bound', '--state', 'moved']);

  const { token } = await ledger.api('/tokens', { body: { name: 'namer', role: 'planner', scope: 'named' } });
  const location = { location: 's3://bucket/named.tfstate' };
  for (const by of [token, ledger.token])
    await ledger.api(statePath('named', '/mirror'), { body: location, token: by });

  const backend = blockOf('cloud', 'acme', 'name = "app"');
  const site = new Site(ledger, 'tofu', { 'backend.tf': backend, 'main.tf': thing('a') });
  await site.cli.run(APPLY);
  await site.cli.run(['workspace', 'bind', 'acme/app', '--state', 'acme/app', '--tag', 'env=prod']);
  for (const action of ['lock', 'force-unlock'])
    await ledger.download(`/cloud/workspaces/${idOf('acme/app')}/actions/${action}`, { body: {} });
  await ledger.download('/cloud/organizations/acme/workspaces', {
    body: { data: { attributes: { name: 'gone' } } },
  });
  await ledger.download('/cloud/organizations/acme/workspaces/gone', { method: 'DELETE' });
  return ['/workspaces', ...partsOf('moved', '/versions'), ...partsOf('acme/app', '/versions', '/runs')];
}
