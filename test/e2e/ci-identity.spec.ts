import { join } from 'node:path';
import {
  describeEachEngine,
  describeWithTools,
  RestApi,
  restapiRequirement,
  Ledger,
  lockInfo,
  stateOf,
  tempFile,
  waitFor,
  HTTP_BACKEND,
  tempDir,
  Workspace,
} from '../support/index.js';
import { AUDIENCE, OidcIssuer } from '../support/oidc-issuer.js';
import { restObject } from '../support/rules-workload.js';

const MAIN = { sub: 'repo:acme/infra:ref:refs/heads/main', repository_id: '74', ref: 'refs/heads/main' };
const ACTOR = `github:${MAIN.sub}`;
const CONFIG = { 'main.tf': 'resource "terraform_data" "a" {}' };

let issuer: OidcIssuer;
let ledger: Ledger;

beforeAll(async () => {
  issuer = await OidcIssuer.start();
  issuer.jobClaims = MAIN;
  const trust = `\uFEFFissuers:\r
  - name: github\r
    issuer: ${issuer.url}\r
    audience: ${AUDIENCE}\r
    rules:\r
      - { claims: { repository_id: 74, ref: refs/heads/main }, role: writer, scope: prod/* }\r
      - { claims: { repository_id: 74 }, role: planner, scope: prod/* }\r\n`;
  ledger = await Ledger.start({ TFLEDGER_OIDC_FILE: tempFile('oidc.yaml', trust) });
});

const githubJob = () => ({
  ...issuer.githubEnv,
  TFLEDGER_TOKEN: undefined,
  TFLEDGER_OIDC_AUDIENCE: AUDIENCE,
});
const status = async (...request: Parameters<Ledger['fetch']>) => (await ledger.fetch(...request)).status;

describeEachEngine('an ID token', (engine) => {
  it('is the backend password, and a branch may plan but not write', async () => {
    const state = `prod/${engine}`;
    const env = await ledger.cli.with({ env: githubJob() }).json(['env', '--state', state]);
    const workspace = ledger.workspace(engine, state, CONFIG, env);
    await workspace.init();
    await workspace.apply();
    expect(await ledger.cli.json(['versions', '--state', state])).toMatchObject([{ actor: ACTOR }]);

    const branch = { env: { TF_HTTP_PASSWORD: await issuer.token({ ...MAIN, ref: 'refs/heads/fix' }) } };
    await workspace.run(['plan'], branch);
    expect((await workspace.attempt(['state', 'rm', 'terraform_data.a'], branch)).code).toBe(1);
    expect(await ledger.cli.json(['versions', '--state', state])).toHaveLength(1);
  });

  it("is exchanged for a run's token, from a branch's saved plan to its apply on main", async () => {
    const state = `prod/recorded-${engine}`;
    await ledger.writeState(`${state}-source`, stateOf(1, {}));
    const main = `data "terraform_remote_state" "source" {
      backend = "http"
      config  = { address = "${ledger.url}/state/${state}-source" }
    }
    resource "terraform_data" "a" {}`;
    async function checkout(identity: object) {
      const workspace = new Workspace(engine, { files: { 'main.tf': main, 'backend.tf': HTTP_BACKEND } });
      const cli = ledger.cliIn(workspace).with({ env: { ...identity, TFLEDGER_STATE: state } });
      await workspace.run(['init', '-input=false'], { env: await cli.json(['env']) });
      return cli;
    }
    const branch = await checkout({
      TFLEDGER_TOKEN: await issuer.token({ ...MAIN, sub: 'branch', ref: 'fix' }),
    });
    const plan = join(tempDir('artifact'), 'release.plan');
    await branch.run(['plan', '-input=false', `-out=${plan}`]);
    expect((await branch.attempt(['apply', plan])).stderr).toContain('planner role');
    const job = await checkout(githubJob());
    await job.run(['apply', plan]);

    const runs = (await job.json(['runs'])).filter(({ recorded }: any) => recorded);
    expect(runs).toMatchObject([{ actor: 'github:branch', status: 'succeeded' }]);
    expect(await job.json(['versions'])).toMatchObject([{ actor: ACTOR, runId: runs[0].id }]);
  });

  it('that expires during an apply still saves the state and unlocks', async () => {
    const state = `prod/slow-${engine}`;
    const workspace = ledger.workspace(engine, state, {
      'main.tf': `resource "terraform_data" "a" {
        provisioner "local-exec" { command = "until [ -e go ]; do sleep 0.1; done" }
      }`,
    });
    await workspace.init();
    // With the 30 seconds allowed for clock skew, it has 8 left.
    const token = await issuer.token({ ...MAIN, exp: Math.floor(Date.now() / 1000) - 22 });
    const apply = workspace.spawn(['apply', '-auto-approve'], { env: { TF_HTTP_PASSWORD: token } });
    await apply.waitForOutput(/Executing/);
    await waitFor('the expiry', async () => (await status('/api/v1/identity', { token })) !== 200);
    workspace.write({ go: '' });
    expect(await apply.finished).toMatchObject({ code: 0 });
    const summary = await ledger.api(`/states/${encodeURIComponent(state)}`);
    expect([summary.objects, summary.lock]).toEqual([1, undefined]);
    expect((await ledger.fetch(`/state/${state}`, { token })).ok).toBe(false);
  });
});

describe('in GitHub Actions', () => {
  it("the CLI asks for the server's URL as the audience, and says which one the server wants", async () => {
    const env = { ...githubJob(), TFLEDGER_OIDC_AUDIENCE: undefined };
    expect((await ledger.cli.attempt(['states'], { env })).stderr).toContain(`audience ${AUDIENCE}`);
  });
});

describeWithTools(['terraform'], "a command that outlives GitHub's ID token", () => {
  beforeAll(() => void (issuer.jobTokenSeconds = 5));
  afterAll(() => void (issuer.jobTokenSeconds = 330));

  it('gets a fresh one, for the findings of a drift check and for a stream of events', async () => {
    const api = await RestApi.start();
    const workspace = ledger.workspace('terraform', 'prod/long', {
      'main.tf': `${restapiRequirement()}${api.provider()}${restObject('a', 'n = 1')}`,
    });
    await ledger.cliIn(workspace).run(['apply', '--yes']);
    const job = ledger.cliIn(workspace).with({ env: githubJob() });
    const log = job.spawn(['log', '--follow']);
    await log.waitForOutput(/StateWritten/);

    const read = api.hold({ method: 'GET' });
    const check = job.spawn(['drift', 'check']);
    await read.reached;
    const token = issuer.issued.at(-1);
    await waitFor('the expiry', async () => (await status('/api/v1/identity', { token })) !== 200);
    read.release();
    expect(await check.finished).toMatchObject({ code: 0 });
    await ledger.cliIn(workspace).run(['taint', 'restapi_object.a']);
    await log.waitForOutput(/ResourceTainted/);
  });
});

describe('an issued token with an expiry', () => {
  it('finishes under the lock that it took in time, and does nothing else', async () => {
    const server = await Ledger.start();
    const { token } = await server.api('/tokens', { body: { name: 'brief', role: 'writer', expires: '4s' } });
    const call = async (path: string, method = 'GET', body?: unknown) =>
      (await server.fetch(path, { method, body, token })).status;
    const [own, others] = [lockInfo(), lockInfo()];
    expect(await call('/state/a', 'LOCK', own)).toBe(200);
    await server.download('/state/b', { method: 'LOCK', body: others });
    await waitFor('the expiry', async () => (await call('/api/v1/identity')) === 401);

    expect(await call(`/state/b?ID=${others.ID}`, 'POST', stateOf(1, {}))).toBe(401);
    expect(await call(`/state/a?ID=${own.ID}`, 'DELETE')).toBe(401);
    expect(await call(`/state/a?ID=${own.ID}`, 'POST', stateOf(1, {}))).toBe(200);
    expect(await call('/state/a', 'UNLOCK', own)).toBe(200);
    expect([await call('/state/a'), await call('/state/a', 'LOCK', lockInfo())]).toEqual([401, 401]);
    expect((await server.cli.attempt(['states'], { env: { TFLEDGER_TOKEN: token } })).stderr).toContain(
      'expired at',
    );
  });

  it('takes a date, and refuses one in the past', async () => {
    const create = (when: string) => ['token', 'create', 'dated', '--role', 'reader', '--expires', when];
    expect((await ledger.cli.attempt(create('2020-01-01'))).stderr).toContain('not a time in the future');
    expect(await ledger.cli.json(create('2999-01-01'))).toMatchObject({
      expiresAt: '2999-01-01T00:00:00.000Z',
    });
    expect((await ledger.cli.run(['token', 'list'])).stdout).toMatch(/dated .*2999-01-01/);
  });
});
