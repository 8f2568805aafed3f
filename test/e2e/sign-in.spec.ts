import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENT_SECRET, SsoLedger } from '../support/identity-provider/index.js';
import { type Cli, describeEachEngine, Ledger, lockInfo, serveOnLoopback } from '../support/index.js';
import { START_APPLY } from '../support/route-table.js';

const ALICE = 'alice@example.com';
const ALICES_GRANTS = [
  { role: 'writer', scope: 'dev/*' },
  { role: 'reader', scope: 'prod/*' },
];

let sso: SsoLedger;
let ledger: Ledger;
beforeAll(async () => {
  sso = await SsoLedger.start();
  ledger = sso.ledger;
});

const problemOf = async (path: string, options: object, at = ledger): Promise<any> =>
  (await at.fetch(`/api/v1${path}`, options)).json();
const finish = (body: object, at = ledger) => problemOf('/sso/sessions', { body, token: null }, at);
const loginFiles = (cli: Cli): string[] => {
  const folder = join(cli.env.HOME!, '.config/tfledger/logins');
  return readdirSync(folder).map((name) => join(folder, name));
};
const tokenOf = (cli: Cli): string => readFileSync(loginFiles(cli)[0]!, 'utf8').trim();

async function signedInMachine(cli?: Cli): Promise<Cli> {
  const machine = sso.newMachine(cli);
  expect(await sso.login(machine, 'alice')).toMatchObject({ code: 0 });
  return machine;
}

describe('the code flow', () => {
  it('makes the verified email the actor, with the grants of all its groups', async () => {
    const identity = await ledger.api('/identity', { token: await sso.signIn('alice') });
    expect(identity).toMatchObject({ actor: ALICE, grants: ALICES_GRANTS, session: {} });
  });

  it.each([
    ['unverified', 'email_unverified'],
    ['nameless', 'no_email'],
    ['stranger', 'no_matching_rule'],
    ['cancel', 'sign_in_refused'],
  ] as const)('refuses %s, with a remedy', async (account, code) => {
    expect(await finish(await sso.visit(account))).toMatchObject({
      status: 403,
      code,
      remedy: expect.any(String),
    });
  });

  it("takes the provider's answer once, and only with the flow that asked for it", async () => {
    const [first, second] = [await sso.visit('bob'), await sso.visit('bob')];
    expect(await finish({ ...first, flow: second.flow })).toMatchObject({ code: 'sign_in_refused' });
    const withOtherCode = new URLSearchParams(second.response);
    withOtherCode.set('code', new URLSearchParams(first.response).get('code')!);
    expect(await finish({ ...second, response: `${withOtherCode}` })).toMatchObject({
      detail: expect.stringContaining('invalid_grant'),
    });
    expect(await finish(second)).toMatchObject({ actor: 'bob@example.com' });
    expect(await finish(second)).toMatchObject({ code: 'sign_in_refused' });
  });

  it('may end at another server of the store, and a sign-out there holds here', async () => {
    const other = await Ledger.start(ledger.env);
    const { token } = await finish(await sso.visit('bob'), other);
    const stream = (await ledger.fetch('/api/v1/events', { token })).text();
    const streamEnds = stream.catch(() => 'cut');
    await other.api('/sign-outs', { method: 'POST', token });
    expect(await problemOf('/identity', { token })).toMatchObject({ status: 401, code: 'session_ended' });
    await streamEnds;
  });

  it('keeps tokens from being named like people', async () => {
    const body = { name: ALICE, role: 'writer' };
    expect(await problemOf('/tokens', { body })).toMatchObject({ code: 'token_name_is_email' });
  });
});

describe('tfledger login', () => {
  it('keeps a private login for that server alone, until logout ends it there', async () => {
    const cli = sso.newMachine();
    expect((await cli.attempt(['whoami'])).stderr).toContain('tfledger login');
    expect((await sso.login(cli, 'alice')).stdout).toMatch(
      /as alice@example.com .*writer on dev\/\*, reader on/,
    );
    expect(loginFiles(cli).map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);
    expect((await cli.run(['whoami'])).stdout).toMatch(
      /signed in until .*\nwriter +dev\/\*\nreader +prod\/\*\n/s,
    );
    expect(await cli.json(['whoami'], { env: { TFLEDGER_TOKEN: ledger.token } })).toMatchObject({
      actor: 'admin',
    });

    const sent: unknown[] = [];
    const other = await serveOnLoopback(({ headers }, response) => {
      sent.push(headers.authorization);
      response.writeHead(401).end();
    });
    await cli.attempt(['whoami'], { env: { TFLEDGER_URL: other.url } });
    expect(sent).toEqual(['Bearer']);

    const token = tokenOf(cli);
    expect(await cli.json(['logout'])).toMatchObject({ signedOut: true });
    expect(loginFiles(cli)).toEqual([]);
    expect(await problemOf('/identity', { token })).toMatchObject({ code: 'session_ended' });
    expect(await cli.json(['logout'])).toMatchObject({ signedOut: false });

    const stored = readdirSync(ledger.dataDir).map((name) =>
      readFileSync(join(ledger.dataDir, name), 'latin1'),
    );
    for (const text of [...stored, ledger.process.output])
      expect([token, CLIENT_SECRET].filter((secret) => text.includes(secret))).toEqual([]);
  });

  it('asks before logout cuts off a plain engine', async () => {
    const cli = await signedInMachine();
    const lock = { body: lockInfo(), token: tokenOf(cli) };
    await ledger.download('/state/dev/held', { ...lock, method: 'LOCK' });
    expect(await cli.attempt(['logout'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('dev/held'),
    });
    await ledger.download('/state/dev/held', { ...lock, method: 'UNLOCK' });
    await cli.run(['logout']);
  });

  it('lists and revokes sessions, and a revocation stops their runs', async () => {
    const cli = await signedInMachine();
    const run = await ledger.api('/states/dev%2Frevoked/runs', { body: START_APPLY, token: tokenOf(cli) });
    const bob = await sso.signIn('bob');
    const own = await cli.json(['session', 'list']);
    expect(own[0]).toMatchObject({ client: 'cli', who: expect.stringMatching(/^dev@/), current: true });
    expect(new Set(own.map(({ actor }: any) => actor))).toEqual(new Set([ALICE]));

    await ledger.cli.run(['session', 'revoke', '--actor', 'Alice@example.com']);
    expect((await cli.attempt(['states'])).stderr).toMatch(/was revoked.*\n.*tfledger login/);
    expect(await problemOf('/identity', { token: run.token })).toMatchObject({ code: 'run_fenced' });
    expect(await ledger.api('/identity', { token: bob })).toMatchObject({ actor: 'bob@example.com' });
    await cli.run(['logout']);
  });
});

describeEachEngine('a login', (engine) => {
  it('serves recorded runs and the plain engine, and names its person in locks', async () => {
    const state = `dev/${engine}`;
    const workspace = ledger.workspace(engine, state, { 'main.tf': 'resource "terraform_data" "a" {}' });
    const cli = await signedInMachine(ledger.cliIn(workspace));
    const env = await cli.json(['env']);
    await workspace.init();
    await cli.run(['apply', '-auto-approve']);
    await workspace.run(['apply', '-auto-approve', '-replace=terraform_data.a'], { env });
    expect((await cli.json(['versions'])).map(({ actor }: any) => actor)).toEqual([ALICE, ALICE]);

    await cli.run(['lock', '--reason', 'frozen']);
    expect((await workspace.attempt(['plan'])).output).toMatch(/Who:\s+alice@example.com \(dev@\S+\)/);
    expect((await cli.run(['locks'])).stdout).toMatch(/alice@example.com \(dev@\S+\)/);
  });
});

it('keeps sessions, and says what is wrong, while the provider is down', async () => {
  const [token, visit] = [await sso.signIn('bob'), await sso.visit('bob')];
  await sso.provider.kill();
  expect(await finish(visit)).toMatchObject({ status: 503, code: 'issuer_unavailable' });
  await ledger.restart();
  expect(await problemOf('/sso/flows', { body: {}, token: null })).toMatchObject({
    code: 'issuer_unavailable',
  });
  expect(await ledger.api('/identity', { token })).toMatchObject({ actor: 'bob@example.com' });
});
