import {
  adminOperations,
  auditOperations,
  checkOperations,
  recordingOperations,
  stateOperations,
} from '#contract';
import type { Principal } from '#core';
import { sqlOf } from '#features/query';
import { onCleanup } from '../support/cleanup.js';
import { ADMIN, InProcessLedger, READER } from '../support/in-process.js';
import { stateText } from '../support/state-files.js';

const OPEN =
  "SELECT address, attributes ->> '$.port' AS port FROM resources WHERE attributes ->> '$.cidr' = 'world'";
const ENCRYPTED =
  '{"serial":SERIAL,"lineage":"lineage","meta":{},"encrypted_data":"AAAA","encryption_version":"v0"}';
const open = (port: number | string, id = 'id-1') => ({ id, cidr: 'world', port });
const CLOSED = { id: 'id-1', cidr: 'office', port: 22 };

let site: InProcessLedger;
let serial: number;

beforeEach(async () => {
  site = await InProcessLedger.open();
  serial = 0;
  const { checks } = sqlOf(site.ledger);
  onCleanup(() => checks.forget());
});

function tick(): void {
  site.now = new Date(site.now.getTime() + 1000);
}

function write(objects: Record<string, object>, actor = 'admin', state = 'a') {
  tick();
  const instances = Object.entries(objects).map(([address, attributes]) => [address, { attributes }]);
  return site.write(state, stateText(Object.fromEntries(instances), { serial: ++serial }), {
    ...ADMIN,
    actor,
  });
}

function add(more: object = {}) {
  tick();
  return site.ask(checkOperations.addCheck, { name: 'open', sql: OPEN, ...more });
}

async function settled(caller: Principal = READER) {
  for (;;) {
    const { items } = await site.ask(checkOperations.listChecks, {}, caller);
    if (items.every(({ pending }) => pending === 0)) return items;
  }
}

async function violations(query: object = {}, caller: Principal = READER) {
  await settled();
  const { items } = await site.ask(checkOperations.listViolations, query, caller);
  return items.map(({ address, foundIn, since, ended }) =>
    [address, foundIn, since?.actor ?? '?', ...(ended ? [ended.version, ended.by?.actor ?? '?'] : [])].join(
      ' ',
    ),
  );
}

describe('a check', () => {
  it('says since which version and by whom, and follows a move', async () => {
    await write({ 'x.a': CLOSED });
    await add();
    await write({ 'x.a': open(22) }, 'opener');
    await write({ 'x.a': { ...open(22), other: 1 } }, 'bystander');
    await write({ 'x.b': { ...open(22), other: 1 } }, 'mover');
    expect(await violations()).toEqual(['x.b 2 opener']);
    await write({ 'x.b': open(3389) }, 'widener');
    await write({ 'x.b': CLOSED }, 'closer');
    expect(await violations()).toEqual([]);
    expect(await violations({ all: true })).toEqual(['x.b 2 opener 5 widener', 'x.b 5 widener 6 closer']);
  });

  it('blames nobody for what was there before it, unless it is run through history', async () => {
    await write({ 'x.a': CLOSED });
    await write({ 'x.a': open(22) }, 'opener');
    await write({ 'x.a': open(22), 'x.b': CLOSED }, 'bystander');
    await add();
    await add({ name: 'always', history: true });
    expect(await violations({ check: 'open' })).toEqual(['x.a 3 ?']);
    expect(await violations({ check: 'always' })).toEqual(['x.a 2 opener']);
  });

  it('says that it cannot run on an opaque version, and blames nobody for what follows that', async () => {
    await add();
    await write({ 'x.a': CLOSED });
    await site.write('a', ENCRYPTED.replace('SERIAL', String(++serial)));
    expect(await settled()).toMatchObject([
      {
        violations: 0,
        problemCount: 1,
        problems: [{ state: 'a', version: 2, reason: expect.stringContaining('encrypted') }],
      },
    ]);
    expect((await site.ask(checkOperations.listViolations)).unread).toMatchObject({ states: ['a'] });
    await write({ 'x.a': open(22) }, 'decrypter');
    expect(await violations()).toEqual(['x.a 3 ?']);
  });

  it('keeps no value in its events, even one that it calls an address', async () => {
    await add();
    await add({ name: 'odd', sql: "SELECT attributes ->> '$.port' AS address FROM resources" });
    await write({ 'x.a': open('internal.example') });
    expect(await violations()).toEqual(['x.a 1 admin', ' 1 admin']);
    const { items } = await site.ask(auditOperations.listEvents, {
      type: ['ViolationsStarted', 'CheckAdded'],
    });
    expect(items.at(2)?.data).toEqual({
      ...{ check: 'open', version: 1, exact: true, count: 1 },
      objects: [{ address: 'x.a', fingerprint: expect.any(String) }],
    });
    const stored = await Promise.all(items.map(({ stream }) => site.events(stream)));
    expect(JSON.stringify([items, stored])).not.toMatch(/internal\.example|world/);
  });

  it("takes a value for a module's address only if the state has that module", async () => {
    await add({ sql: "SELECT attributes ->> '$.port' AS address FROM resources" });
    await write({ 'module.net[0].x.a': open('module.net'), 'x.b': open('module.internal') });
    expect((await violations()).sort()).toEqual([' 1 admin', 'module.net 1 admin']);
    const { items } = await site.ask(auditOperations.listEvents, { type: ['ViolationsStarted'] });
    expect(JSON.stringify(await site.events(items[0]!.stream))).not.toContain('internal');
  });

  it('says what is hidden from it, and does not end a violation whose value became secret', async () => {
    await add();
    await write({ 'x.a': open(22) });
    expect(await violations()).toEqual(['x.a 1 admin']);
    const marked = {
      attributes: open(22, 'id-2'),
      sensitive_attributes: [[{ type: 'get_attr', value: 'cidr' }]],
    };
    await site.write(
      'a',
      stateText({ 'x.a': { attributes: open(22) }, 'x.b': marked }, { serial: ++serial }),
    );
    expect(await violations()).toEqual(['x.a 1 admin']);
    expect(await settled()).toMatchObject([{ hidden: 2 }]);
    await write({ 'x.a': CLOSED });
    expect([await violations(), await settled()]).toMatchObject([[], [{ hidden: 0 }]]);
  });

  it('cannot confirm a secret', async () => {
    await add({ sql: "SELECT address FROM resources WHERE attributes ->> '$.password' LIKE 'hunter%'" });
    await write({ 'x.a': { id: '1', password: 'hunter2-Zq81-long' } });
    expect(await violations()).toEqual([]);
  });

  it("keeps to its scope and the caller's, and leaves out deleted and purged states", async () => {
    await add({ scope: 'prod/*' });
    for (const state of ['prod/a', 'prod/b', 'dev/a']) await write({ 'x.a': open(22) }, state, state);
    expect(await violations()).toEqual(['x.a 1 prod/a', 'x.a 1 prod/b']);
    expect(await violations({}, { ...READER, scope: '*/b' })).toEqual(['x.a 1 prod/b']);
    expect(await settled({ ...READER, scope: 'dev/*' })).toEqual([]);
    await site.ask(stateOperations.deleteState, { state: 'prod/a' });
    expect(await violations()).toEqual(['x.a 1 prod/b']);
    await site.ask(adminOperations.purgeState, { state: 'prod/a' });
    await write({ 'x.c': open(22) }, 'again', 'prod/a');
    expect(await violations()).toEqual(['x.c 1 again', 'x.a 1 prod/b']);
  });

  it('finds each violation once when two servers run it, and again after a rebuild', async () => {
    for (const port of [1, 2, 3]) await write({ 'x.a': open(port) });
    await add({ history: true });
    const other = await InProcessLedger.open(site);
    onCleanup(() => sqlOf(other.ledger).checks.forget());
    await Promise.all([settled(), other.ask(checkOperations.listChecks)]);
    const expected = ['x.a 1 admin 2 admin', 'x.a 2 admin 3 admin', 'x.a 3 admin'];
    expect(await violations({ all: true })).toEqual(expected);
    await site.ask(auditOperations.rebuild);
    expect(await violations({ all: true })).toEqual(expected);
  });

  it('is refused with a mistake in it, or under a name that is taken', async () => {
    await expect(add({ sql: 'SELECT adress FROM resources' })).rejects.toMatchObject({
      remedy: 'Did you mean address?',
    });
    await expect(add({ sql: 'SELECT address FROM drift' })).rejects.toMatchObject({ code: 'check_of_drift' });
    await add();
    await expect(add()).rejects.toMatchObject({ code: 'check_exists' });
  });
});

describe("a plan's checks", () => {
  const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: true, args: [] };
  const change = (address: string, actions: string[], after: object | null, after_unknown: object = {}) => ({
    ...{ address, type: address.split('.')[0] },
    change: { actions, after, after_unknown },
  });

  let prior: object[];
  beforeEach(() => {
    prior = [];
  });

  async function planned(...resource_changes: object[]) {
    const { id } = await site.ask(recordingOperations.startRun, { state: 'a', command: 'apply', context });
    const runner = { ...ADMIN, runId: id, runState: 'a' };
    const send = (first: number, record: object) => {
      const file = Buffer.from(JSON.stringify({ first, records: [{ at: 0, ...record }] }));
      return site.ask(recordingOperations.appendRecords, { id, file }, runner);
    };
    const file = Buffer.from(
      JSON.stringify({
        format_version: '1.2',
        resource_changes,
        prior_state: { values: { root_module: { resources: prior } } },
      }),
    );
    await site.ask(recordingOperations.storeArtifact, { id, kind: 'plan-json', file }, runner);
    await send(0, { type: 'PlanRecorded', mode: 'normal', refreshed: true, targets: [] });
    return {
      result: async () => (await site.ask(checkOperations.checkPlan, { id }, READER)).items[0]!,
      apply: () => send(1, { type: 'ApplyStarted' }),
    };
  }

  it('refuse the start of an apply, whatever its runner asked before', async () => {
    await write({ 'x.a': open(22) });
    const plan = await planned(change('x.b', ['create'], open(22)));
    await add({ blocking: true });
    expect(await plan.apply()).toMatchObject({ fenced: true, refusedBy: ['open'] });
    expect(await plan.result()).toMatchObject({
      refuses: true,
      remaining: 1,
      added: [{ address: 'x.b', certain: true }],
    });
  });

  it('let an old violation be moved, or replaced with a new id', async () => {
    await add({ blocking: true, sql: OPEN.replace('AS port', "AS port, attributes ->> '$.id' AS id") });
    await write({ 'x.a': open(22), 'x.b': open(22, 'id-2') });
    const plan = await planned(
      { ...change('x.moved', ['no-op'], open(22)), previous_address: 'x.a' },
      change('x.b', ['delete', 'create'], { cidr: 'world' }, { id: true, port: true }),
    );
    expect(await plan.result()).toMatchObject({
      refuses: false,
      added: [{ address: 'x.b', certain: false }],
    });
    expect((await plan.apply()).refusedBy).toBeUndefined();
  });

  it('tell a missing companion from one whose reference is unknown', async () => {
    const sql = `SELECT address FROM resources b WHERE type = 'bucket' AND NOT EXISTS (
      SELECT 1 FROM resources v WHERE type = 'versioning' AND v.attributes ->> '$.bucket' = b.attributes ->> '$.bucket')`;
    await add({ blocking: true, sql });
    const bucket = change('bucket.a', ['create'], { bucket: 'logs' }, { id: true });
    expect(await (await planned(bucket)).result()).toMatchObject({ refuses: true, unknown: [] });
    const versioning = change('versioning.a', ['create'], {}, { bucket: true, id: true });
    expect(await (await planned(bucket, versioning)).result()).toMatchObject({
      refuses: false,
      added: [{ address: 'bucket.a', certain: false }],
      unknown: [{ address: 'versioning.a', paths: ['bucket'] }],
    });
  });

  it('do not block on what the refresh found, as an old rule shows in its group', async () => {
    await add({ blocking: true });
    await write({ 'x.a': CLOSED });
    prior = [{ address: 'x.a', type: 'x', values: open(22) }];
    const plan = await planned(change('x.a', ['no-op'], open(22)));
    expect(await plan.result()).toMatchObject({ refuses: false, added: [{ address: 'x.a', exists: true }] });
    expect(await (await planned(change('x.a', ['update'], open(3389)))).result()).toMatchObject({
      refuses: true,
    });
  });

  it('are certain of a violation beside an unknown value, and not of one inside it', async () => {
    const sql = `-- Whatever the id.
      SELECT address FROM resources, json_each(attributes, '$.cidrs') WHERE value = 'world'
      UNION SELECT address FROM resources WHERE attributes ->> '$.disk[0].encrypted' IS NOT 1`;
    await add({ blocking: true, sql });
    const unknown = { id: true, cidrs: [false, true], hosts: { '*.example.com': true } };
    const plan = await planned(
      change('x.a', ['create'], { cidrs: ['world', null], disk: [{ encrypted: true }], hosts: {} }, unknown),
      change('x.b', ['create'], { cidrs: [] }, { disk: true }),
    );
    expect((await plan.result()).added).toMatchObject([
      { address: 'x.a', certain: true },
      { address: 'x.b', certain: false },
    ]);
  });

  it('know the provider of a new data source', async () => {
    await add({ blocking: true, sql: "SELECT source FROM providers WHERE source NOT LIKE '%/hashicorp/%'" });
    prior = [
      { address: 'data.x.a', mode: 'data', provider_name: 'registry.terraform.io/hashicorp/x', values: {} },
    ];
    expect(await (await planned()).result()).toMatchObject({ added: [] });
    prior = [{ ...prior[0], provider_name: 'registry.terraform.io/other/x' }];
    expect(await (await planned()).result()).toMatchObject({ refuses: true });
  });

  it('see a replacement as a removal', async () => {
    await add({ blocking: true, sql: "SELECT address, version FROM changes WHERE action = 'removed'" });
    await write({ 'x.a': CLOSED, 'x.b': CLOSED });
    await write({ 'x.a': CLOSED });
    const result = async (actions: string[]) => (await planned(change('x.a', actions, open(1)))).result();
    expect(await result(['update'])).toMatchObject({ refuses: false, remaining: 1 });
    expect(await result(['create', 'delete'])).toMatchObject({ refuses: true, added: [{ address: 'x.a' }] });
  });

  it('refuse when a blocking one cannot run, and only then', async () => {
    await add({ sql: "SELECT json(attributes ->> '$.cidr') FROM resources" });
    const plan = await planned(change('x.a', ['create'], CLOSED));
    expect(await plan.result()).toMatchObject({ refuses: false, problem: 'malformed JSON' });
    await site.ask(checkOperations.setBlocking, { name: 'open', blocking: true });
    expect(await plan.apply()).toMatchObject({ refusedBy: ['open'] });
  });
});
