import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Ledger, lockInfo, PROJECT_ROOT, serveOnLoopback, stateOf, tempFile } from '../support/index.js';
import {
  ROLES,
  ROUTES,
  START_APPLY,
  STATIC_ROUTES,
  THING,
  type Fixture,
  type Row,
} from '../support/route-table.js';

interface Caller {
  name: string;
  role?: (typeof ROLES)[number];
  scope?: string;
  run?: 'own' | 'other';
  /** It also has the outputs role on every state. */
  readsOutputs?: true;
  /** Null sends none; absent for the token of the fixture's own run. */
  token?: string | null;
}

let ledger: Ledger;
let receiver: string;
let registered: string[];
/** For calls that change nothing. It is the first state, so it is on the first page of every list. */
let shared: Fixture;
let fixtures = 0;
const callers: Caller[] = [{ name: 'nobody', token: null }];

async function newFixture(state = `in/state-${fixtures++}`): Promise<Fixture> {
  await ledger.writeState(state, stateOf(1, { a: THING }));
  await ledger.writeState(state, stateOf(2, { a: THING, b: {} }));
  await ledger.fetch(`/state/${state}`, { body: stateOf(1, {}, 'another-lineage') });
  const run = await ledger.api(`/states/${encodeURIComponent(state)}/runs`, { body: START_APPLY });
  return { ledger, state, run, receiver };
}

beforeAll(async () => {
  const ROUTES_FILE = tempFile('routes', '');
  const NODE_OPTIONS = `--import=${pathToFileURL(join(PROJECT_ROOT, 'test/support/list-routes.js')).href}`;
  ledger = await Ledger.start({ ROUTES_FILE, NODE_OPTIONS, TFLEDGER_RUN_LEASE: '1h' });
  // The framework answers HEAD with the handler and guard of GET.
  registered = [...new Set(readFileSync(ROUTES_FILE, 'utf8').replaceAll('HEAD ', 'GET ').trim().split('\n'))];
  receiver = (await serveOnLoopback((_request, response) => response.end())).url;
  shared = await newFixture();
  await ledger.download('/state/in/locked', { method: 'LOCK', body: lockInfo() });
  for (const role of ROLES) {
    for (const scope of ['*', 'in/*', 'out/*']) {
      const { token } = await ledger.api('/tokens', {
        body: { name: `token-${callers.length}`, role, scope },
      });
      callers.push({ name: `${role} of ${scope}`, role, scope, token });
    }
  }
  // A second grant must add nothing but its own role on its own states.
  const besideAdmin = async (role: string, scope: string): Promise<string> => {
    const body = {
      name: `token-${callers.length}`,
      role: 'admin',
      scope: 'out/*',
      moreGrants: [{ role, scope }],
    };
    return (await ledger.api('/tokens', { body })).token;
  };
  for (const role of ['reader', 'planner'] as const) {
    const name = `${role} of in/* and admin of out/*`;
    callers.push({ name, role, scope: 'in/*', token: await besideAdmin(role, 'in/*') });
  }
  callers.push({
    ...{ name: 'outputs of * and admin of out/*', role: 'admin', scope: 'out/*', readsOutputs: true },
    token: await besideAdmin('outputs', '*'),
  });
  const run = { role: 'writer', scope: '*' } as const;
  callers.push({ ...run, name: "the run's token", run: 'own' });
  callers.push({
    ...run,
    name: "another run's token",
    run: 'other',
    token: (await newFixture('other')).run.token,
  });
});

/** A problem's, or that of a JSON:API or OAuth error. */
const codeIn = ({ code, errors, error }: any) => code ?? errors?.[0].code ?? error;

const isRead = (key: string) => key.startsWith('GET ');

/** The status of the refusal that the table asks for; undefined for a caller who must be let in. */
function refusalFor(key: string, row: Row, { role, scope, run, readsOutputs }: Caller): number | undefined {
  if (row.roles === 'public' || (readsOutputs && row.roles.includes('outputs'))) return undefined;
  if (!role) return 401;
  if (row.roles.length === 0) return run === 'own' ? undefined : 403;
  if (!row.roles.includes(role) || (run && row.refusesRunTokens)) return 403;
  if (row.scope) return row.scope === 'store' && scope !== '*' ? 403 : undefined;
  if (run === 'other' && !isRead(key)) return 403;
  if (scope !== 'out/*') return undefined;
  return key.includes('/runs/:id') ? 404 : 403;
}

async function call(key: string, row: Row, fixture: Fixture, caller: Caller): Promise<[number, string]> {
  const [method, route = '', variant] = key.split(/[ ?]/);
  const { params, query, body } = row;
  const values: Record<string, string> = { state: fixture.state, id: fixture.run.id, ...params };
  const path = route
    .replace(/:(\w+)/g, (_, name) => encodeURIComponent(values[name]!))
    .replace('*', fixture.state);
  const token = caller.token === undefined ? fixture.run.token : caller.token;
  const response = await ledger.fetch(`${path}?${[query, variant].filter(Boolean).join('&')}`, {
    method,
    body,
    token,
  });
  if (response.headers.get('content-type') !== 'text/event-stream')
    return [response.status, await response.text()];
  const reader = response.body!.getReader();
  const { value } = await reader.read();
  await reader.cancel();
  return [response.status, Buffer.from(value!).toString()];
}

async function prepared(key: string, row: Row): Promise<[Row, Fixture]> {
  const fixture = isRead(key) || row.scope || row.roles === 'public' ? shared : await newFixture();
  const ready = { ...row, ...(await row.prepare?.(fixture)) };
  // These wait for the reactors, whose late events would count as the callers' doing.
  for (const list of ['drift', 'secrets'])
    await ledger.api(`/states/${encodeURIComponent(shared.state)}/${list}`);
  return [ready, fixture];
}

async function newestEvent(): Promise<unknown> {
  const { items } = await ledger.api('/log?newestFirst=true&limit=50');
  return items.find(({ stream }: { stream: string }) => !stream.startsWith('delivery-'));
}

describe('the route table', () => {
  it('has a row for each route of the running server, and no other', () => {
    const listed = new Set(Object.keys(ROUTES).map((key) => key.split('?')[0]));
    expect([...listed].sort()).toEqual(registered.filter((route) => !STATIC_ROUTES.test(route)).sort());
  });

  it.each(Object.entries(ROUTES))(
    '%s refuses whom it must, and changes nothing for them',
    async (key, row) => {
      const [ready, fixture] = await prepared(key, row);
      const before = await newestEvent();
      for (const caller of callers) {
        const refusal = refusalFor(key, row, caller);
        if (refusal === undefined) continue;
        const [status] = await call(key, ready, fixture, caller);
        // Where both the role and the scope are wrong, either may be noticed first.
        const unknownRun = status === 404 && caller.scope === 'out/*' && key.includes('/runs/:id');
        expect([caller.name, unknownRun ? refusal : status]).toEqual([caller.name, refusal]);
      }
      expect(await newestEvent()).toEqual(before);
    },
  );

  it.each(Object.entries(ROUTES))('%s serves everyone else', async (key, row) => {
    for (const caller of callers.filter((candidate) => refusalFor(key, row, candidate) === undefined)) {
      const [status, body] = await call(key, ...(await prepared(key, row)), caller);
      expect([caller.name, status < 300 ? undefined : codeIn(JSON.parse(body))]).toEqual([
        caller.name,
        row.endsIn,
      ]);
      if (row.scope === 'filtered')
        expect([caller.name, body.includes('"in/')]).toEqual([caller.name, caller.scope !== 'out/*']);
    }
  });
});

describe('the OpenAPI document', () => {
  let document: any;
  beforeAll(async () => {
    document = await ledger.api('/openapi.json', { token: null });
  });

  const operations = (): [string, any][] =>
    Object.entries<object>(document.paths).flatMap(([path, { parameters, ...item }]: [string, any]) =>
      Object.entries(item).map(([verb, operation]): [string, any] => [
        `${verb.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ':$1')}`,
        operation,
      ]),
    );

  it('has every route but those for engines and the static files, each with an id of its own', () => {
    const expected = registered.filter(
      (route) => !STATIC_ROUTES.test(route) && !/ \/(state|cloud|\.well-known)\//.test(route),
    );
    expect(
      operations()
        .map(([route]) => route)
        .sort(),
    ).toEqual(expected.sort());
    const ids = operations().map(([, { operationId }]) => operationId);
    expect(ids).toEqual([...new Set(ids)]);
  });

  it('names no route that can reveal secrets without a row for that in the table', () => {
    const revealing = operations().filter(([, { parameters }]) =>
      parameters.some(({ name }: any) => name === 'reveal'),
    );
    const rows = Object.keys(ROUTES).filter((key) => key.endsWith('?reveal=true'));
    expect(rows.sort()).toEqual(revealing.map(([route]) => `${route}?reveal=true`).sort());
  });

  it('has no dangling $ref', () => {
    const references = [...JSON.stringify(document).matchAll(/"\$ref":"([^"]*)"/g)].map(
      ([, target]) => target!,
    );
    const resolve = (target: string) =>
      target
        .split('/')
        .slice(1)
        .reduce((node, step) => node?.[decodeURIComponent(step)], document);
    expect(references).toContain('#/components/schemas/Problem');
    expect(references.filter((target) => resolve(target) === undefined)).toEqual([]);
  });
});
