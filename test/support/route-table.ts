import { randomUUID } from 'node:crypto';
import { idOf, versionRequest } from './cloud.js';
import type { Ledger } from './ledger.js';
import { lockInfo, stateOf } from './states.js';

export const ROLES = ['outputs', 'reader', 'planner', 'writer', 'admin'] as const;
type Role = (typeof ROLES)[number];

const ADMIN: Role[] = ['admin'];
const WRITERS: Role[] = ['writer', ...ADMIN];
const PLANNERS: Role[] = ['planner', ...WRITERS];
const READERS: Role[] = ['reader', ...PLANNERS];

/** A state with two versions and a rejected write, and a running run on it. */
export interface Fixture {
  ledger: Ledger;
  state: string;
  run: { id: string; token: string };
  /** A loopback URL that accepts anything. */
  receiver: string;
}

export interface Call {
  query?: string;
  body?: unknown;
  /** For path parameters other than the state and the run. */
  params?: Record<string, string>;
}

export interface Row extends Call {
  /** With no roles, only the token of the fixture's run is let in. */
  roles: readonly Role[] | 'public';
  /**
   * What a token gets when its scope leaves the state out. By default 403, or 404 for a run's id.
   * `store`: 403 for any scope but `*`. `filtered`: an answer without the state. `any`: the same answer.
   */
  scope?: 'store' | 'filtered' | 'any';
  /** By default a run's token counts as a writer who changes only that run's state. */
  refusesRunTokens?: true;
  /** The error that those who are let in get, where the fixture cannot give success. */
  endsIn?: string;
  prepare?: (fixture: Fixture) => Promise<Call | undefined>;
}

const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: true, args: [] };
export const START_APPLY = { command: 'apply', context };
export const THING = { id: 'thing-1' };

const PLAN = { format_version: '1.2', resource_changes: [] };
const ADDRESS = 'address=test_thing.a';
const TARGET = { target: ['test_thing.a'] };
const PUBLIC: Row = { roles: 'public' };
const QUERY: Row = { roles: READERS };
const LIST: Row = { roles: READERS, scope: 'filtered' };
const STORE_ADMIN: Row = { roles: ADMIN, scope: 'store' };
const REVIEWERS: Row = { roles: WRITERS, refusesRunTokens: true, endsIn: 'not_reviewable' };
const NO_STATE_PROTECTED = { scope: 'nothing', approvals: 1 };

const api = ({ state }: Fixture, rest = '') => `/states/${encodeURIComponent(state)}${rest}`;

async function withToken({ ledger }: Fixture): Promise<Call> {
  const { name } = await ledger.api('/tokens', { body: { name: randomUUID(), role: 'reader' } });
  return { params: { name } };
}

function newWebhook({ receiver }: Fixture): Promise<Call> {
  return Promise.resolve({ body: { name: randomUUID(), url: receiver, scope: 'nothing' } });
}

async function withWebhook(fixture: Fixture): Promise<Call> {
  const { name } = await fixture.ledger.api('/webhooks', await newWebhook(fixture));
  return { params: { name } };
}

const newCheck = (): Call => ({
  body: { name: randomUUID(), sql: 'SELECT address FROM resources', scope: 'nothing' },
});

async function withCheck({ ledger }: Fixture): Promise<Call> {
  const { name } = await ledger.api('/checks', newCheck());
  return { params: { name } };
}

async function withDrift(fixture: Fixture): Promise<undefined> {
  const { ledger } = fixture;
  const { id, token } = await ledger.api(api(fixture, '/runs'), {
    body: { command: 'drift-check', context },
  });
  const gone = {
    address: 'test_thing.a',
    type: 'test_thing',
    change: { actions: ['delete'], before: THING },
  };
  await ledger.api(`/runs/${id}/artifacts/plan-json`, {
    method: 'PUT',
    body: { ...PLAN, resource_drift: [gone] },
    token,
  });
  const records = [{ type: 'PlanRecorded', at: 0, mode: 'refresh-only', refreshed: true, targets: [] }];
  await ledger.api(`/runs/${id}/records`, { body: { first: 0, records }, token });
}

async function withPlan({ ledger, run }: Fixture): Promise<Call> {
  await ledger.api(`/runs/${run.id}/artifacts/plan-json`, { method: 'PUT', body: PLAN, token: run.token });
  return { params: { kind: 'plan-json' } };
}

const locationOf = ({ state }: Fixture) => `s3://bucket/${state}`;

/** The fixture's state is hosted, so these are refused for that. */
const onHosted = (roles: Role[], endsIn: string, call: (location: string) => Call): Row => ({
  roles,
  endsIn,
  refusesRunTokens: true,
  prepare: (fixture) => Promise.resolve(call(locationOf(fixture))),
});
const upload = (query: string) => (location: string) => ({
  query: `location=${location}&${query}`,
  body: stateOf(9, {}),
});

const BACKEND_READERS: Role[] = ['outputs', ...PLANNERS];
const ANY_TOKEN: Row = { roles: ROLES, scope: 'any' };
const NO_REMOTE: Row = { ...ANY_TOKEN, params: { id: 'a' }, endsIn: 'no_remote_execution' };
const IN_ORGANIZATION = { params: { organization: 'in' } };

const byId = (roles: Role[], body?: object): Row => ({
  roles,
  body,
  prepare: ({ state }) => Promise.resolve({ params: { state: idOf(state) } }),
});
const nameOf = ({ state }: Fixture) => ({ organization: state.split('/')[0]!, name: state.split('/')[1]! });
const byName = (roles: Role[]): Row => ({
  roles,
  prepare: (fixture) => Promise.resolve({ params: nameOf(fixture) }),
});
const TAGS = { data: [{ attributes: { key: 'a' } }] };

/** Every route that the server registers. A key with a `?` is a further row for its route, with that query. */
export const ROUTES: Record<string, Row> = {
  'GET /healthz': PUBLIC,
  'GET /readyz': PUBLIC,
  'GET /metrics': { roles: READERS, scope: 'store' },

  'GET /state/*': { roles: ['outputs', ...PLANNERS] },
  'POST /state/*': { roles: WRITERS, body: stateOf(9, {}) },
  'DELETE /state/*': { roles: WRITERS },
  'LOCK /state/*': { roles: PLANNERS, body: lockInfo() },
  'UNLOCK /state/*': { roles: PLANNERS, body: lockInfo() },

  'GET /.well-known/terraform.json': PUBLIC,
  'GET /cloud/ping': PUBLIC,
  'POST /cloud/oauth/token': { ...PUBLIC, endsIn: 'invalid_grant' },
  'GET /cloud/organizations/:organization/entitlement-set': { ...ANY_TOKEN, ...IN_ORGANIZATION },
  'GET /cloud/organizations/:organization/projects': { ...ANY_TOKEN, ...IN_ORGANIZATION },
  'GET /cloud/organizations/:organization/workspaces': { roles: READERS, scope: 'any', ...IN_ORGANIZATION },
  'POST /cloud/organizations/:organization/workspaces': {
    roles: PLANNERS,
    prepare: (fixture) =>
      Promise.resolve({ params: nameOf(fixture), body: { data: { attributes: nameOf(fixture) } } }),
  },
  'GET /cloud/organizations/:organization/workspaces/:name': byName(BACKEND_READERS),
  'DELETE /cloud/organizations/:organization/workspaces/:name': byName(WRITERS),
  'POST /cloud/organizations/:organization/workspaces/:name/actions/safe-delete': {
    ...byName(WRITERS),
    endsIn: 'workspace_not_empty',
  },
  'PATCH /cloud/workspaces/:state': byId(PLANNERS),
  'GET /cloud/workspaces/:state/tag-bindings': byId(BACKEND_READERS),
  'PATCH /cloud/workspaces/:state/tag-bindings': byId(PLANNERS, TAGS),
  'POST /cloud/workspaces/:state/relationships/tags': byId(PLANNERS, TAGS),
  'POST /cloud/workspaces/:state/actions/lock': byId(PLANNERS),
  'POST /cloud/workspaces/:state/actions/unlock': byId(PLANNERS),
  'POST /cloud/workspaces/:state/actions/force-unlock': byId(PLANNERS),
  'GET /cloud/workspaces/:state/current-state-version': byId(BACKEND_READERS),
  'GET /cloud/workspaces/:state/current-state-version-outputs': byId(BACKEND_READERS),
  'GET /cloud/workspaces/:state/state': byId(BACKEND_READERS),
  'POST /cloud/workspaces/:state/state-versions': byId(WRITERS, versionRequest(stateOf(9, {}))),
  'POST /cloud/workspaces/:id/configuration-versions': NO_REMOTE,
  'POST /cloud/runs': NO_REMOTE,
  'GET /cloud/runs/:id': NO_REMOTE,

  'GET /api/v1/workspaces': LIST,
  'GET /api/v1/workspaces/:organization/:name': byName(READERS),
  'PUT /api/v1/states/:state/workspace': {
    roles: WRITERS,
    refusesRunTokens: true,
    prepare: () => Promise.resolve({ body: { organization: 'in', name: randomUUID() } }),
  },
  'DELETE /api/v1/states/:state/workspace': {
    ...{ roles: WRITERS, refusesRunTokens: true },
    ...{ query: 'organization=in&name=none', endsIn: 'not_bound' },
  },
  'POST /api/v1/engine-logins': {
    ...ANY_TOKEN,
    refusesRunTokens: true,
    body: { challenge: 'a'.repeat(43), redirectUri: 'http://localhost:10000/login' },
  },

  'GET /api/v1/identity': { roles: ROLES, scope: 'any' },
  'GET /api/v1/tokens': STORE_ADMIN,
  'POST /api/v1/tokens': {
    ...STORE_ADMIN,
    prepare: () => Promise.resolve({ body: { name: randomUUID(), role: 'reader' } }),
  },
  'DELETE /api/v1/tokens/:name': { ...STORE_ADMIN, prepare: withToken },
  'POST /api/v1/sign-in-codes': { roles: READERS, scope: 'any' },
  'POST /api/v1/sign-ins': {
    ...PUBLIC,
    prepare: async ({ ledger }) => ({
      body: { code: (await ledger.api('/sign-in-codes', { body: {} })).code },
    }),
  },
  'GET /api/v1/sso': PUBLIC,
  'POST /api/v1/sso/flows': { ...PUBLIC, body: {}, endsIn: 'no_sso' },
  'POST /api/v1/sso/sessions': { ...PUBLIC, body: { flow: 'a', response: '' }, endsIn: 'no_sso' },
  'POST /api/v1/sso/logins': { ...PUBLIC, body: {}, endsIn: 'no_sso' },
  'POST /api/v1/sso/logins/claim': { ...PUBLIC, body: { deviceCode: 'a' }, endsIn: 'login_expired' },
  'GET /api/v1/sessions': { roles: ROLES, scope: 'any' },
  'DELETE /api/v1/sessions/:session': {
    roles: ROLES,
    scope: 'any',
    params: { session: 'none' },
    endsIn: 'unknown_session',
  },
  'POST /api/v1/sign-outs': { roles: ROLES, scope: 'any', endsIn: 'no_session' },

  'GET /api/v1/webhooks': STORE_ADMIN,
  'POST /api/v1/webhooks': { ...STORE_ADMIN, prepare: newWebhook },
  'DELETE /api/v1/webhooks/:name': { ...STORE_ADMIN, prepare: withWebhook },
  'GET /api/v1/webhooks/:name/deliveries': { ...STORE_ADMIN, prepare: withWebhook },
  'POST /api/v1/webhooks/:name/deliveries': { ...STORE_ADMIN, prepare: withWebhook },

  'GET /api/v1/backup': STORE_ADMIN,
  'POST /api/v1/master-key/rotate': { ...STORE_ADMIN, endsIn: 'no_new_master_key' },
  'POST /api/v1/rebuild': STORE_ADMIN,
  'POST /api/v1/verify': { roles: READERS, scope: 'store' },

  'GET /api/v1/states': { ...LIST, query: 'limit=1000' },
  'GET /api/v1/log': LIST,
  'GET /api/v1/events': LIST,
  'GET /api/v1/search': { ...LIST, query: `value=${THING.id}` },
  'GET /api/v1/search?reveal=true': { ...LIST, roles: PLANNERS, query: `value=${THING.id}&limit=1` },
  'GET /api/v1/search/parts': { ...LIST, query: 'contains=thing' },
  'GET /api/v1/search/parts?reveal=true': { ...LIST, roles: PLANNERS, query: 'contains=thing&limit=1' },
  'GET /api/v1/resources': LIST,
  'GET /api/v1/runs': LIST,
  'GET /api/v1/locks': LIST,
  'GET /api/v1/overview': LIST,

  'GET /api/v1/states/:state': QUERY,
  'DELETE /api/v1/states/:state': { roles: WRITERS },
  'POST /api/v1/states/:state/purge': {
    roles: ADMIN,
    prepare: (fixture) => fixture.ledger.api(api(fixture), { method: 'DELETE' }),
  },
  'GET /api/v1/mirror': {
    roles: READERS,
    scope: 'any',
    query: 'location=s3://bucket/none',
    endsIn: 'unknown_location',
  },
  'POST /api/v1/states/:state/mirror': onHosted(PLANNERS, 'state_hosted', (location) => ({
    body: { location },
  })),
  'POST /api/v1/states/:state/mirror/pulled': onHosted(PLANNERS, 'state_hosted', upload('after=2')),
  'POST /api/v1/states/:state/mirror/listed': onHosted(
    WRITERS,
    'state_hosted',
    upload('after=2&id=a&time=2026-01-01T00:00Z'),
  ),
  'POST /api/v1/states/:state/mirror/confirmation': onHosted(WRITERS, 'state_hosted', (location) => ({
    body: { location, listed: 'a' },
  })),
  'GET /api/v1/states/:state/mirror/staged': { roles: PLANNERS, endsIn: 'nothing_staged', query: 'edit=a' },
  'POST /api/v1/states/:state/migration': onHosted(WRITERS, 'state_hosted', (location) => ({
    body: { location, expectedVersion: 2 },
  })),
  'POST /api/v1/states/:state/migration/undo': onHosted(WRITERS, 'other_location', upload('lockId=a')),
  'GET /api/v1/states/:state/versions': QUERY,
  'GET /api/v1/states/:state/raw': { roles: PLANNERS },
  'POST /api/v1/states/:state/imports': { roles: WRITERS, query: 'replace=true', body: stateOf(9, {}) },
  'GET /api/v1/states/:state/rejected-writes': QUERY,
  'GET /api/v1/states/:state/rejected-writes/:number/raw': { roles: PLANNERS, params: { number: '1' } },

  'GET /api/v1/states/:state/resources': QUERY,
  'GET /api/v1/states/:state/objects': { ...QUERY, query: ADDRESS },
  'GET /api/v1/states/:state/objects?reveal=true': { roles: PLANNERS, query: ADDRESS },
  'GET /api/v1/states/:state/outputs': QUERY,
  'GET /api/v1/states/:state/outputs?reveal=true': { roles: PLANNERS },
  'GET /api/v1/states/:state/secrets?reveal=true': { roles: PLANNERS },
  'GET /api/v1/states/:state/diff': { ...QUERY, query: 'from=1&to=2' },
  'GET /api/v1/states/:state/diff?reveal=true': { roles: PLANNERS, query: 'from=1&to=2' },
  'GET /api/v1/states/:state/blame': { ...QUERY, query: ADDRESS },
  'GET /api/v1/states/:state/blame?reveal=true': { roles: PLANNERS, query: ADDRESS },
  'GET /api/v1/states/:state/attribute-history': { roles: PLANNERS, query: `${ADDRESS}&attribute=id` },

  'GET /api/v1/states/:state/drift': QUERY,
  'GET /api/v1/states/:state/drift/events': QUERY,
  'GET /api/v1/states/:state/drift/seen': QUERY,
  'GET /api/v1/drift': { ...LIST, prepare: withDrift },
  'POST /api/v1/states/:state/drift/accept': {
    roles: WRITERS,
    body: { address: 'test_thing.a', reason: 'r' },
    endsIn: 'no_finding',
  },
  'GET /api/v1/states/:state/secrets/explanation': { roles: READERS, query: ADDRESS },
  'GET /api/v1/states/:state/secrets/allowances': { roles: ADMIN },
  'POST /api/v1/states/:state/secrets/allowances': {
    roles: ADMIN,
    body: { address: 'test_thing.a', path: 'id', reason: 'r' },
    endsIn: 'not_hidden',
  },
  'POST /api/v1/states/:state/secrets/allowances/:allowance/revocation': {
    roles: ADMIN,
    params: { allowance: '1' },
    body: {},
    endsIn: 'unknown_allowance',
  },
  'GET /api/v1/states/:state/secrets': QUERY,
  'GET /api/v1/states/:state/secrets/events': QUERY,
  'GET /api/v1/runs/:id/unwritten-secrets': QUERY,

  'GET /api/v1/states/:state/graph': QUERY,
  'GET /api/v1/states/:state/graph/drawing': { ...QUERY, query: 'format=dot' },
  'GET /api/v1/states/:state/impact': { ...QUERY, query: 'target=test_thing.a' },
  'GET /api/v1/states/:state/links': QUERY,
  'POST /api/v1/states/:state/taint': { roles: WRITERS, body: TARGET },
  'POST /api/v1/states/:state/untaint': {
    roles: WRITERS,
    body: TARGET,
    prepare: async (fixture) => void (await fixture.ledger.api(api(fixture, '/taint'), { body: TARGET })),
  },
  'GET /api/v1/states/:state/rollback': { ...QUERY, query: 'version=1' },
  'POST /api/v1/states/:state/rollback': { roles: WRITERS, body: { version: 1 } },
  'GET /api/v1/states/:state/orphans': { ...QUERY, endsIn: 'no_recorded_plan' },
  'POST /api/v1/states/:state/orphans/forget': { roles: WRITERS, endsIn: 'no_recorded_plan' },
  'POST /api/v1/states/:state/lock': { roles: PLANNERS, body: { reason: 'maintenance' } },
  'POST /api/v1/states/:state/unlock': { roles: PLANNERS, body: { id: 'none' } },

  'POST /api/v1/states/:state/runs': {
    roles: PLANNERS,
    refusesRunTokens: true,
    body: { command: 'plan', context },
  },
  'POST /api/v1/states/:state/runs?': { roles: WRITERS, refusesRunTokens: true, body: START_APPLY },
  'GET /api/v1/states/:state/runs': QUERY,
  'GET /api/v1/states/:state/unrecovered-runs': QUERY,
  'POST /api/v1/runs/:id/records': { roles: [], body: { first: 0, records: [] } },
  'PUT /api/v1/runs/:id/artifacts/:kind': { roles: [], params: { kind: 'plan-json' }, body: PLAN },
  'GET /api/v1/runs/:id/artifacts/:kind': { roles: PLANNERS, prepare: withPlan },
  'GET /api/v1/runs/:id': QUERY,
  'GET /api/v1/runs/:id?reveal=true': { roles: PLANNERS },
  'GET /api/v1/runs/:id/changes': QUERY,
  'GET /api/v1/runs/:id/changes?reveal=true': { roles: PLANNERS },
  'GET /api/v1/runs/:id/outputs': QUERY,
  'GET /api/v1/runs/:id/outputs?reveal=true': { roles: PLANNERS },
  'GET /api/v1/runs/:id/tasks': QUERY,
  'GET /api/v1/runs/:id/calls': QUERY,
  'GET /api/v1/runs/:id/calls?reveal=true': { roles: PLANNERS },
  'GET /api/v1/runs/:id/calls/events': QUERY,
  'GET /api/v1/runs/:id/steps': QUERY,
  'GET /api/v1/runs/:id/steps?reveal=true': { roles: PLANNERS },
  'GET /api/v1/runs/:id/steps/:step/state': { ...QUERY, params: { step: '0' }, endsIn: 'no_step_state' },
  'GET /api/v1/runs/:id/steps/:step/state?reveal=true': {
    roles: PLANNERS,
    params: { step: '0' },
    endsIn: 'no_step_state',
  },
  'GET /api/v1/runs/:id/attempts': QUERY,
  'GET /api/v1/runs/:id/attempts?reveal=true': { roles: PLANNERS },
  'GET /api/v1/runs/:id/attempts/events': QUERY,
  'GET /api/v1/runs/:id/recording': { roles: PLANNERS },
  'GET /api/v1/runs/:id/recovery': QUERY,
  'GET /api/v1/runs/:id/recoveries': QUERY,
  'POST /api/v1/runs/:id/recovery': { roles: WRITERS, refusesRunTokens: true, body: { force: true } },
  'POST /api/v1/runs/:id/spool': { roles: WRITERS, refusesRunTokens: true, endsIn: 'bad_spool' },

  'POST /api/v1/query': { ...LIST, body: { sql: 'SELECT state FROM resources' } },
  'GET /api/v1/query/tables': { roles: READERS, scope: 'any' },
  'POST /api/v1/checks': { ...STORE_ADMIN, prepare: () => Promise.resolve(newCheck()) },
  'PUT /api/v1/checks/:name/blocking': { ...STORE_ADMIN, body: { blocking: true }, prepare: withCheck },
  'DELETE /api/v1/checks/:name': { ...STORE_ADMIN, prepare: withCheck },
  'GET /api/v1/checks': { roles: READERS, scope: 'any' },
  'GET /api/v1/violations': {
    ...LIST,
    prepare: async ({ ledger, state }) => {
      await ledger.api('/checks', { body: { name: randomUUID(), sql: 'SELECT 1', scope: state } });
    },
  },
  'GET /api/v1/runs/:id/checks': QUERY,

  'GET /api/v1/runs/:id/review': QUERY,
  // The fixture's run has not ended.
  'POST /api/v1/runs/:id/approval': { ...REVIEWERS, body: {} },
  'POST /api/v1/runs/:id/rejection': { ...REVIEWERS, body: { reason: 'No' } },
  'POST /api/v1/runs/:id/clearance': { roles: [], body: {} },
  'GET /api/v1/runs/:id/applied-configuration': { roles: PLANNERS },
  'GET /api/v1/runs/:id/earlier-commits': QUERY,
  'GET /api/v1/runs/:id/undone': { roles: PLANNERS, query: 'commit=abc' },
  'PUT /api/v1/protections': { ...STORE_ADMIN, body: NO_STATE_PROTECTED },
  'DELETE /api/v1/protections': {
    ...STORE_ADMIN,
    query: 'scope=nothing',
    prepare: async ({ ledger }) =>
      void (await ledger.api('/protections', { method: 'PUT', body: NO_STATE_PROTECTED })),
  },
  'GET /api/v1/protections': { roles: READERS, scope: 'store' },
  'GET /api/v1/states/:state/protections': QUERY,

  'GET /api/v1/states/:state/doubts': QUERY,
  'GET /api/v1/states/:state/doubts/evidence': { roles: PLANNERS },
  'POST /api/v1/states/:state/doubts/settle': { roles: WRITERS, body: { ids: ['none'], how: 'absent' } },
  'POST /api/v1/states/:state/doubts/adopt': { roles: WRITERS, endsIn: 'bad_adoption' },
  'POST /api/v1/states/:state/doubts/repeat': { roles: WRITERS, body: { ids: ['none'] } },
};

/** Files that hold no data: the web UI and the API's documentation. */
export const STATIC_ROUTES = /^GET \/($|ui(\/|$)|api\/v1\/(docs|openapi\.json$))/;
