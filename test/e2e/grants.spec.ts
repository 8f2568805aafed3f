import { type Cli, Ledger, stateOf } from '../support/index.js';
import { START_APPLY } from '../support/route-table.js';

const SECRET = 'CANARY-shared-password';
const GRANTS = ['outputs:*', 'writer:dev/*', 'reader:prod/*', 'planner:stage/*'];

let ledger: Ledger;
let token: string;
let cli: Cli;

async function issue(name: string, grants: string[]): Promise<string> {
  const flags = grants.flatMap((grant) => ['--grant', grant]);
  return (await ledger.cli.json(['token', 'create', name, ...flags])).token;
}

const statesIn = (items: { state: string }[]): string[] =>
  [...new Set(items.map(({ state }) => state))].sort();

beforeAll(async () => {
  ledger = await Ledger.start();
  for (const state of ['dev/app', 'prod/app', 'stage/app', 'hidden/app'])
    await ledger.writeState(state, stateOf(1, { a: { id: 'thing', password: SECRET } }));
  token = await issue('mixed', GRANTS);
  cli = ledger.cli.with({ env: { TFLEDGER_TOKEN: token } });
});

it('shows every pair in whoami and the list of tokens', async () => {
  const { grants } = await cli.json(['whoami']);
  expect(grants.map(({ role, scope }: any) => `${role}:${scope}`)).toEqual(GRANTS);
  expect((await ledger.cli.run(['token', 'list'])).stdout).toContain('reader on prod/*');
});

it.each([
  [[], 'has no role'],
  [['--grant', 'prod/*'], 'ROLE:GLOB'],
  [['--grant', 'boss:prod/*'], 'ROLE:GLOB'],
  [['--grant', 'reader:a', '--scope', 'b'], 'cannot be used with'],
])('issues no token with %j', async (flags, message) => {
  const refused = await ledger.cli.attempt(['token', 'create', 'odd', ...flags]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

it('lists the states of every pair that may query, and narrows them by --scope', async () => {
  const visible = ['dev/app', 'prod/app', 'stage/app'];
  expect(statesIn(await cli.json(['query', 'SELECT state FROM resources']))).toEqual(visible);
  for (const list of [['resources'], ['log'], ['search', 'thing']]) {
    expect(statesIn(await cli.json([...list, '--scope', '*']))).toEqual(visible);
    expect(statesIn(await cli.json([...list, '--scope', 'prod/*']))).toEqual(['prod/app']);
  }
});

it('reveals across states only if it may in each, whatever is searched for', async () => {
  const search = (value: string, ...more: string[]) =>
    cli.attempt(['search', value, '--reveal', '--json', ...more]);
  const [right, wrong] = [await search(SECRET), await search('a wrong guess')];
  expect(right).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('dev/* or stage/*') });
  expect(wrong.stderr).toBe(right.stderr);
  expect(statesIn(JSON.parse((await search(SECRET, '--scope', 'dev/*')).stdout))).toEqual(['dev/app']);
});

it("gives a run's token no more of another state than its starter has", async () => {
  const run = await ledger.api('/states/dev%2Fapp/runs', { body: START_APPLY, token });
  for (const asker of [token, run.token]) {
    const showsSecret = async (state: string) =>
      (await ledger.download(`/state/${state}`, { token: asker })).includes(SECRET);
    const states = ['dev/app', 'stage/app', 'prod/app', 'hidden/app'];
    expect(await Promise.all(states.map(showsSecret))).toEqual([true, true, false, false]);
  }
  const admin = await issue('lead', ['admin:dev/*', 'reader:*']);
  const plan = await ledger.api('/states/dev%2Fapp/runs', {
    body: { ...START_APPLY, command: 'plan' },
    token: admin,
  });
  expect((await ledger.api('/identity', { token: plan.token })).grants).toEqual([
    { role: 'planner', scope: 'dev/*' },
    { role: 'reader', scope: '*' },
  ]);
});

it('does not make an admin of the store from an admin of some states who reads all', async () => {
  const asLead = { token: await issue('other-lead', ['admin:dev/*', 'reader:*']) };
  const body = { name: 'mine', role: 'admin' };
  expect((await ledger.fetch('/api/v1/tokens', { ...asLead, body })).status).toBe(403);
  expect((await ledger.api('/log?type=TokenIssued', asLead)).items).toEqual([]);
  expect((await ledger.fetch('/metrics', asLead)).status).toBe(200);
});

it("does not trust a mirror's name that was chosen with only one of its scopes", async () => {
  const location = 's3://bucket/prod';
  await ledger.api('/states/dev%2Fbait/mirror', {
    body: { location },
    token: await issue('dev', ['writer:dev/*']),
  });
  const both = await issue('both', ['writer:dev/*', 'writer:prod/*']);
  expect(await ledger.api(`/mirror?location=${location}`, { token: both })).toMatchObject({
    namedWithin: 'dev/*',
  });
});
