import { createHash } from 'node:crypto';
import { APPLY, blockOf, idOf, newOrganization, Site, thing, versionRequest } from '../support/cloud.js';
import { describeWithTools, Ledger, lockInfo, stateOf, waitFor } from '../support/index.js';
import type { RequestOptions } from '../support/ledger.js';
import { START_APPLY } from '../support/route-table.js';
import { setFirstEventReadable } from '../support/unreadable-event.js';

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start({ TFLEDGER_MAX_STATE_MB: '4' });
});

let tokenCount = 0;
const tokenFor = async (role: string, scope = '*', more = {}): Promise<string> =>
  (await ledger.api('/tokens', { body: { name: `token-${tokenCount++}`, role, scope, ...more } })).token;

async function call(path: string, options?: RequestOptions): Promise<{ status: number; body: any }> {
  const response = await ledger.fetch(`/cloud/${path}`, options);
  const text = await response.text();
  return { status: response.status, body: text && JSON.parse(text) };
}

const on = (state: string, rest: string) => `workspaces/${idOf(state)}/${rest}`;
const act = async (state: string, action: string, token?: string) =>
  (await call(on(state, `actions/${action}`), { body: {}, token })).status;
const write = (state: string, file: string, token?: string) =>
  call(on(state, 'state-versions'), { body: versionRequest(file), token });
const create = (org: string, attributes: object, token?: string) =>
  call(`organizations/${org}/workspaces`, { body: { data: { attributes } }, token });
const bind = (state: string, workspace: string, ...more: string[]) =>
  ledger.cli.attempt(['workspace', 'bind', workspace, '--state', state, ...more]);

describe('the cloud protocol', () => {
  it.each(['..', 'é%x', 'a b', 'a/b', '', 'x'.repeat(91)])(
    'refuses the name "%s", and not as missing',
    async (name) => {
      expect((await create('acme', { name })).status).toBe(400);
      if (!['', '..'].includes(name))
        expect((await call(`organizations/acme/workspaces/${encodeURIComponent(name)}`)).status).toBe(400);
    },
  );

  it('refuses remote execution in words', async () => {
    const answers = [
      await create('acme', { name: 'a', 'execution-mode': 'remote' }),
      await call(`workspaces/${idOf('acme/a')}`, {
        method: 'PATCH',
        body: { data: { attributes: { operations: true } } },
      }),
      await call('runs', { body: {} }),
      await call(on('acme/a', 'configuration-versions'), { body: {} }),
    ];
    for (const { body } of answers) expect(body.errors[0].title).toContain('runs nothing remotely');
    expect((await call('organizations/acme/workspaces/a')).status).toBe(404);
  });

  it('answers 404 only for what is not there', async () => {
    const org = newOrganization();
    await ledger.api(`/states/${org}%2Fcopy/mirror`, { body: { location: `s3://bucket/${org}` } });
    await ledger.writeState(`${org}/app`, stateOf(1, {}));
    const outside = await tokenFor('writer', 'other/*');
    const statuses = async (name: string, token?: string) => [
      (await call(`organizations/${org}/workspaces/${name}`, { token })).status,
      (await call(on(`${org}/${name}`, 'current-state-version'), { token })).status,
      (await call(on(`${org}/${name}`, 'state'), { token })).status,
    ];
    expect(await statuses('app')).toEqual([200, 200, 200]);
    expect(await statuses('none')).toEqual([404, 404, 423]);
    expect(await statuses('copy')).toEqual([200, 423, 423]);
    for (const name of ['app', 'none']) expect(await statuses(name, outside)).toEqual([403, 403, 403]);
    expect(await statuses('app', 'tfl_unknown')).toEqual([401, 401, 401]);
  });

  it('fails for a workspace that cannot be read, and still lists it', async () => {
    const org = newOrganization();
    await ledger.writeState(`${org}/app`, stateOf(1, {}));
    await call(`organizations/${org}/workspaces`);
    setFirstEventReadable(ledger, `${org}/app`, false);
    const paths = [`organizations/${org}/workspaces/app`, on(`${org}/app`, 'current-state-version')];
    for (const path of paths)
      expect((await call(path)).body.errors).toMatchObject([
        { code: 'event_too_new', status: expect.not.stringMatching('404') },
      ]);
    expect((await call(`organizations/${org}/workspaces`)).body.data).toMatchObject([
      { attributes: { name: 'app' } },
    ]);
    setFirstEventReadable(ledger, `${org}/app`, true);
  });

  it("takes a run's repeated lock, and no other token's", async () => {
    const state = `${newOrganization()}/app`;
    const [other, run] = [
      await tokenFor('writer'),
      await ledger.api(`/states/${encodeURIComponent(state)}/runs`, { body: START_APPLY }),
    ];
    expect([await act(state, 'lock', run.token), await act(state, 'lock', run.token)]).toEqual([200, 200]);
    expect([await act(state, 'unlock', other), await act(state, 'lock', other)]).toEqual([200, 409]);
    expect((await write(state, stateOf(1, {}), other)).body.errors[0].title).toContain(
      'locked by someone else',
    );
    expect([await act(state, 'unlock', run.token), await act(state, 'unlock', run.token)]).toEqual([
      200, 200,
    ]);
    expect([await act(state, 'lock', other), await act(state, 'lock', other)]).toEqual([200, 409]);
    expect(await act(state, 'force-unlock', await tokenFor('planner'))).toBe(403);
    expect((await ledger.fetch(`/state/${state}`, { body: stateOf(1, {}) })).status).toBe(409);
  });

  it('lets a token that expires under its lock finish', async () => {
    const state = `${newOrganization()}/app`;
    const token = await tokenFor('writer', '*', { expires: '2s' });
    expect(await act(state, 'lock', token)).toBe(200);
    await waitFor(
      'the expiry',
      async () => (await ledger.fetch('/api/v1/identity', { token })).status === 401,
    );
    expect([
      (await call(on(state, 'current-state-version'), { token })).status,
      (await write(state, stateOf(1, {}), token)).status,
      await act(state, 'unlock', token),
      await act(state, 'lock', token),
    ]).toEqual([404, 201, 200, 401]);
  });

  it('stores a state byte for byte, up to the limit, however its JSON is escaped', async () => {
    const state = `${newOrganization()}/app`;
    const large = (serial: number, size: number) => stateOf(serial, { a: { text: '?é>'.repeat(size / 4) } });
    const file = large(1, 3_000_000);
    const body = JSON.stringify(versionRequest(file, { 'json-state': 'x'.repeat(5_000_000) }));
    expect(body).toContain('/');
    expect((await call(on(state, 'state-versions'), { body: body.replaceAll('/', '\\/') })).status).toBe(201);
    expect((await ledger.readState(state)).toString()).toBe(file);
    expect((await write(state, large(2, 5_000_000))).status).toBe(413);
    for (const bad of [
      body.slice(0, 1000),
      '[]',
      JSON.stringify(versionRequest(stateOf(2, {}), { md5: '00' })),
    ])
      expect((await call(on(state, 'state-versions'), { body: bad })).status).toBe(400);
    expect(await ledger.eventTypes(state)).toEqual(['StateWritten']);
  });

  it('deletes neither a locked workspace nor, unforced, one with objects', async () => {
    const org = newOrganization();
    const [path, lock] = [`organizations/${org}/workspaces/app`, lockInfo()];
    await ledger.writeState(`${org}/app`, stateOf(1, { a: {} }));
    expect((await call(`${path}/actions/safe-delete`, { body: {} })).body.errors[0].code).toBe(
      'workspace_not_empty',
    );
    await ledger.download(`/state/${org}/app`, { method: 'LOCK', body: lock });
    expect((await call(path, { method: 'DELETE' })).status).toBe(409);
    expect((await call(path)).status).toBe(200);
  });
});

describe('binding', () => {
  it('hides no state, takes the role on both names, and outlasts a purge of the name', async () => {
    const org = newOrganization();
    const [one, two] = [`${org}-one`, `${org}-two`];
    for (const state of [one, two, `${org}/used`]) await ledger.writeState(state, stateOf(1, {}));
    await create(org, { name: 'app' });
    expect((await bind(one, `${org}/used`)).stderr).toContain('has a state of its own');
    expect((await bind('misspelt', `${org}/app`)).stderr).toContain('There is no state named');
    const scoped = { env: { TFLEDGER_TOKEN: await tokenFor('writer', one) } };
    const args = ['workspace', 'bind', `${org}/app`, '--state', one];
    expect((await ledger.cli.attempt(args, scoped)).stderr).toContain('reaches only');

    expect((await bind(one, `${org}/app`, '--tag', 'env=prod')).code).toBe(0);
    expect((await bind(two, `${org}/app`)).stderr).toContain('is bound to another state');
    expect((await bind(one, `${org}/again`)).stderr).toContain(`is the workspace ${org}/app already`);
    await ledger.cli.run(['purge', '--state', `${org}/app`, '--yes']);
    const path = `organizations/${org}/workspaces/app`;
    expect((await call(path, { token: scoped.env.TFLEDGER_TOKEN })).body.data.id).toBe(idOf(one));
    const byName = await call(path, { token: await tokenFor('writer', `${org}/*`) });
    expect([byName.status, JSON.stringify(byName.body).includes(one)]).toEqual([403, false]);
    expect(
      await ledger.cli.json([
        'query',
        `SELECT workspace ->> '$.tags[0].value' AS env FROM states WHERE state = '${one}'`,
      ]),
    ).toEqual([{ env: 'prod' }]);

    await ledger.cli.run(['workspace', 'unbind', `${org}/app`, '--yes']);
    expect((await call(path)).status).toBe(404);
    expect(await ledger.eventTypes(one)).toEqual(['StateWritten', 'WorkspaceBound', 'WorkspaceUnbound']);
  });

  it('leaves no second state under the name, is protected by it, and frees it with the workspace', async () => {
    const org = newOrganization();
    const [state, name] = [`${org}-real`, `${org}/app`];
    await ledger.writeState(state, stateOf(1, {}));
    await bind(state, name);
    const answers = [
      await ledger.fetch(`/state/${name}`),
      await ledger.fetch(`/state/${name}`, { token: await tokenFor('outputs') }),
      await ledger.fetch(`/state/${name}`, { method: 'LOCK', body: lockInfo() }),
      await ledger.fetch(`/api/v1/states/${org}%2Fapp/imports`, { body: stateOf(1, {}) }),
      await ledger.fetch(`/api/v1/states/${org}%2Fapp/mirror`, { body: { location: `s3://bucket/${org}` } }),
      await ledger.fetch(`/state/${name}`, { body: stateOf(1, {}) }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([409, 409, 423, 409, 409, 409]);
    expect(await ledger.cli.json(['rejected', '--state', name])).toMatchObject([{ reason: 'bound' }]);

    await ledger.cli.run(['protect', `${org}/*`, '--approvals', '1']);
    expect(await act(state, 'lock')).toBe(403);
    await call(`organizations/${org}/workspaces/app`, { method: 'DELETE' });
    expect(await ledger.api(`/workspaces/${name}`)).toEqual({ state: name });
  });

  it('takes an admin where either name is protected, as deleting does', async () => {
    const [org, token] = [newOrganization(), await tokenFor('writer')];
    for (const state of [`${org}-open`, `${org}/app`]) await ledger.writeState(state, stateOf(1, {}));
    await ledger.cli.run(['protect', `${org}/*`, '--approvals', '1']);
    const binding = { method: 'PUT', body: { organization: org, name: 'new' }, token };
    expect((await ledger.fetch(`/api/v1/states/${org}-open/workspace`, binding)).status).toBe(403);
    expect((await call(`organizations/${org}/workspaces/app`, { method: 'DELETE', token })).status).toBe(403);
  });
});

describeWithTools(['terraform'], 'Terraform', () => {
  it('lists over a hundred workspaces by map tags and project', async () => {
    const org = newOrganization();
    const relationships = (env: string, project: string) => ({
      'tag-bindings': { data: [{ attributes: { key: 'env', value: env } }] },
      project: { data: { id: `prj-${Buffer.from(project).toString('base64url')}` } },
    });
    const make = (name: string, env = 'prod', project = 'Pay & Bill') =>
      call(`organizations/${org}/workspaces`, {
        body: { data: { attributes: { name }, relationships: relationships(env, project) } },
      });
    const names = Array.from({ length: 120 }, (_, index) => `w${100 + index}`);
    for (const name of names) await make(name);
    await Promise.all([make('other-value', 'dev'), make('other-project', 'prod', 'Web')]);
    const backend = blockOf('cloud', org, 'project = "Pay & Bill"\ntags = { env = "prod" }');
    const site = new Site(ledger, 'terraform', { 'backend.tf': backend, 'main.tf': thing('a') });
    await site.run(['init'], { input: '1\n' });
    await site.run(['workspace', 'new', 'zed']);
    expect((await site.run(['workspace', 'list'])).stdout.trim().split(/\s+/)).toEqual([
      ...names,
      '*',
      'zed',
    ]);
    await site.cli.run(APPLY);
    expect((await ledger.api(`/workspaces/${org}/zed`)).workspace).toMatchObject({
      project: 'Pay & Bill',
      tags: [{ key: 'env', value: 'prod' }],
    });
  });

  it.each(['its own name', 'a bound one'])(
    'hides what a consumer reads from a workspace by %s',
    async (how) => {
      const org = newOrganization();
      const state = how === 'its own name' ? `${org}/db` : `${org}-db`;
      const outputs = { pin: { value: `CANARY-${org}`, type: 'string', sensitive: true } };
      await ledger.writeState(state, { ...JSON.parse(stateOf(1, {})), outputs });
      await bind(state, `${org}/db`);
      const site = new Site(ledger, 'terraform', {
        'backend.tf': blockOf('cloud', org, 'name = "app"'),
        'main.tf': `data "terraform_remote_state" "db" {
        backend = "remote"
        config = { hostname = "tfledger.localhost", organization = "${org}", workspaces = { name = "db" } }
      }\n${thing('a', 'data.terraform_remote_state.db.outputs.pin')}`,
      });
      await site.cli.run(APPLY);
      expect((await ledger.readState(`${org}/app`)).toString()).toContain('CANARY');
      expect((await site.cli.run(['show', 'terraform_data.a'])).stdout).not.toContain('CANARY');
      expect(await site.cli.json(['links'])).toEqual([
        expect.objectContaining({ producer: state, consumer: `${org}/app` }),
      ]);
    },
  );
});

describe("an engine's login", () => {
  const [verifier, redirectUri] = ['a-verifier-of-some-length', 'http://localhost:10000/login'];
  const challenge = createHash('sha256').update(verifier).digest('base64url');
  const approve = (token: string, more = {}) =>
    ledger.fetch('/api/v1/engine-logins', { body: { challenge, redirectUri, ...more }, token });
  const codeBy = async (token: string): Promise<string> =>
    ((await (await approve(token)).json()) as any).code;
  const exchange = (code: string, more = {}) =>
    call('oauth/token', {
      body: new URLSearchParams({
        code,
        code_verifier: verifier,
        redirect_uri: redirectUri,
        ...more,
      }).toString(),
      token: null,
    });
  const loginBy = async (token: string): Promise<string> =>
    (await exchange(await codeBy(token))).body.access_token;
  const statusOf = async (token: string) => (await ledger.fetch('/api/v1/identity', { token })).status;

  it('gives one token, to the engine that began it, on this machine', async () => {
    expect(
      (await approve(ledger.token, { redirectUri: 'http://localhost:1@example.com/login' })).status,
    ).toBe(400);
    const code = await codeBy(await tokenFor('planner', 'dev/*'));
    for (const wrong of [
      { code_verifier: 'other' },
      { redirect_uri: 'http://localhost:2/login' },
      { code: 'a' },
    ])
      expect((await exchange(code, wrong)).body.error).toBe('invalid_grant');
    const token = (await exchange(code)).body.access_token;
    expect((await exchange(code)).body.error).toBe('invalid_grant');
    const { grants, session } = await ledger.api('/identity', { token });
    expect([grants, session]).toEqual([[{ role: 'planner', scope: 'dev/*' }], undefined]);
    expect((await approve(token)).status).toBe(403);
  });

  it('ends with its session, which fences its runs, and with the token behind it', async () => {
    const own = await tokenFor('writer', '*', { name: 'behind' });
    const [first, second] = [await loginBy(own), await loginBy(own)];
    const run = await ledger.api('/states/logged-in/runs', { body: START_APPLY, token: first });
    const sessions = () => ledger.cli.json(['session', 'list', '--actor', 'behind']);
    await ledger.cli.run(['session', 'revoke', (await sessions()).at(-1).id]);
    expect(await Promise.all([first, run.token, second].map(statusOf))).toEqual([401, 401, 200]);
    await ledger.cli.run(['token', 'revoke', 'behind']);
    expect([await statusOf(second), await sessions()]).toEqual([401, []]);
  });

  it("ends when the admin's token is changed", async () => {
    const token = await loginBy(ledger.token);
    expect(await statusOf(token)).toBe(200);
    ledger.env.TFLEDGER_ADMIN_TOKEN = 'another-admin-token-of-some-length';
    await ledger.restart();
    expect(await statusOf(token)).toBe(401);
  });
});
