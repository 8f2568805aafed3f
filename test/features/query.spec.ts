import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import {
  adminOperations,
  queryOperations,
  resourceOperations,
  secretOperations,
  stateOperations,
} from '#contract';
import { stringifyJson, type Principal } from '#core';
import { sqlOf } from '#features/query';
import { onCleanup } from '../support/cleanup.js';
import { InProcessLedger, READER } from '../support/in-process.js';
import { stateText } from '../support/state-files.js';
import { stateFixture } from '../support/states.js';

const SECRET = 'correct-horse-battery';
const ENCRYPTED =
  '{"serial":9,"lineage":"lineage","meta":{},"encrypted_data":"AAAA","encryption_version":"v0"}';
const MARKED = { sensitive_attributes: [[{ type: 'get_attr', value: 'code' }]] };

let site: InProcessLedger;
let serial: number;

beforeEach(async () => {
  site = await InProcessLedger.open();
  serial = 0;
  const { queries } = sqlOf(site.ledger);
  onCleanup(() => queries.forget());
});

function write(state: string, objects: Record<string, object>, top: object = {}, fields: object = {}) {
  const instances = Object.entries(objects).map(([address, attributes]) => [
    address,
    { attributes, ...fields },
  ]);
  return site.write(state, stateText(Object.fromEntries(instances), { serial: ++serial, ...top }));
}

function setDay(day: number): void {
  site.now = new Date(`2026-03-0${day}T00:00:00Z`);
}

async function ask(sql: string, more: object = {}, caller: Principal = READER) {
  return JSON.parse(await text(await site.ask(queryOperations.runQuery, { sql, ...more }, caller)));
}

async function rows(sql: string, more?: object, caller?: Principal): Promise<unknown[][]> {
  return (await ask(sql, more, caller)).rows.map(Object.values);
}

describe('the tables', () => {
  it('have the columns that they are described with', async () => {
    await write('a', { 'x.a': { id: '1' } });
    const { tables } = await site.ask(queryOperations.describeTables);
    expect(tables.map(({ name }) => name).sort()).toEqual(
      'changes dependencies drift modules outputs providers resources runs secrets states versions'.split(
        ' ',
      ),
    );
    for (const { name, columns } of tables)
      expect((await ask(`SELECT * FROM ${name}`)).columns).toEqual(columns.map((column) => column.name));
  });

  it('take an address apart, and keep every digit', async () => {
    const file = stateText({ 'module.app["eu"].data.aws_ami.base[0]': { attributes: { size: 'N' } } });
    await site.write('a', file.replace('"N"', '123456789012345678901234567890'));
    expect(await rows("SELECT module, mode, type, name, attributes -> '$.size' FROM resources")).toEqual([
      ['module.app["eu"]', 'data', 'aws_ami', 'base', '123456789012345678901234567890'],
    ]);
    const exact = await text(
      await site.ask(queryOperations.runQuery, { sql: 'SELECT 9007199254740993 AS n, 1 AS n' }),
    );
    expect(exact).toContain('{"n":9007199254740993,"n:1":1}');
  });

  it('give each of many objects its own attributes, whether or not the type is named', async () => {
    const many = (type: string) =>
      Array.from({ length: 450 }, (_, at) => [`${type}.n[${at}]`, { id: `${type}.n[${at}]` }]);
    await write('a', Object.fromEntries([...many('x_a'), ...many('x_b')]));
    const count = "SELECT count(*) FROM resources WHERE attributes ->> '$.id' = address";
    expect(await rows(`${count} AND type = 'x_b'`)).toEqual([[450]]);
    expect(await rows(count)).toEqual([[900]]);
  });

  it("have each version's own objects, through moves, swaps, replacements and deposed ones", async () => {
    const names = ['x.a', 'x.b', 'x.c', 'module.m.x.a'];
    const version = fc.uniqueArray(fc.tuple(fc.constantFrom(...names), fc.boolean(), fc.nat(5), fc.nat(1)), {
      selector: ([address, isDeposed]) => `${address} ${isDeposed}`,
    });
    for (const objects of fc.sample(version, { seed: 7, numRuns: 60 })) {
      const instances = names.map((name) => [
        name,
        objects.flatMap(([address, isDeposed, id, size]) =>
          address === name
            ? { attributes: { id: `object-${id}`, size }, ...(isDeposed && { deposed: '0000000a' }) }
            : [],
        ),
      ]);
      await site.write('a', stateText(Object.fromEntries(instances), { serial: ++serial }));
      const found = await rows(
        "SELECT address, deposed IS NOT NULL, attributes ->> 'id', attributes ->> 'size' FROM resources",
      );
      const expected = objects.map(([address, isDeposed, id, size]) => [
        address,
        Number(isDeposed),
        `object-${id}`,
        size,
      ]);
      expect(found.sort()).toEqual(expected.sort());
    }
  });

  it('give the same for a statement that names types as when every row is loaded', async () => {
    const objects = {
      'x_a.one': { id: 'object-1' },
      'module.x_a.x_b.two': { id: 'object-2' },
      'x_a.three': { id: 'object-3' },
    };
    await write('a', objects);
    await write('a', { ...objects, 'x_a.one': { id: 'object-4' }, 'x_c.was_one': { id: 'object-1' } });
    await write('a', {
      'x_a.three': { id: 'object-3' },
      'x_a.two': { id: 'object-2' },
      'module.x_a.x_c.one': { id: 'object-1' },
    });
    const ids = "SELECT address, attributes ->> 'id' FROM resources";
    const statements = [
      `${ids} WHERE type = 'x_a'`,
      `${ids} WHERE type = 'x_b'`,
      `${ids} WHERE type = 'x_a' UNION ALL ${ids} WHERE type = 'x_c'`,
      `${ids} WHERE type = 'x_a' OR name = 'one'`,
      `${ids} WHERE type = 'x_a' OR type = 'x_c'`,
      `${ids} WHERE type >= 'x_a'`,
      `${ids} WHERE type BETWEEN 'x_a' AND 'x_c'`,
      `${ids} WHERE type = CASE WHEN (SELECT count(*) FROM states) THEN 'x_c' ELSE 'x_a' END`,
      `${ids} WHERE type IS iif((SELECT count(*) FROM states), 'x_c', 'x_a')`,
      `${ids} WHERE type = 'X_C' COLLATE NOCASE`,
      `${ids} WHERE type = 'x_a' UNION ALL SELECT count(*), 1 FROM resources`,
      `${ids} WHERE type = 'x_a' UNION ALL SELECT max(type), 1 FROM resources`,
      "SELECT a.address, b.address FROM resources a RIGHT JOIN resources b ON a.type = 'x_a' AND a.name = b.name",
      "SELECT a.address, b.address FROM resources b FULL JOIN resources a ON a.type = 'x_a' WHERE b.type = 'x_a' OR b.type IS NULL",
    ];
    for (const [index, sql] of statements.entries()) {
      // Each scope has a database of its own.
      const scope = { scope: `a${'*'.repeat(index)}` };
      const first = (await rows(sql, scope)).sort();
      await rows('SELECT count(*) FROM resources', scope);
      expect([sql, first]).toEqual([sql, (await rows(sql, scope)).sort()]);
    }
    expect((await rows(statements[0]!, { scope: '*a' })).sort()).toEqual([
      ['x_a.three', 'object-3'],
      ['x_a.two', 'object-2'],
    ]);
  });

  it('have what show has, in the states of real engines', async () => {
    for (const name of [
      'terraform-0.11-v3-tainted-deposed',
      'terraform-1.15-rich-tainted-deposed',
      'tofu-1.11-provider-for-each',
    ]) {
      await site.write(name, stateFixture(name));
      const found = await rows('SELECT address, deposed, attributes FROM resources', { scope: name });
      expect(found).toHaveLength((await site.ask(stateOperations.getState, { state: name })).objects!);
      for (const [address, deposed, attributes] of found) {
        const { items } = await site.ask(resourceOperations.showObjects, { state: name, address });
        const shown = items.find((one) => one.address === address && (one.deposed ?? null) === deposed);
        expect(attributes).toBe(stringifyJson(shown?.attributes));
      }
    }
  });

  it('have a change for each path, and one for a removal', async () => {
    await write('a', { 'x.a': { id: '1', tags: { Team: 'red' } }, 'x.b': { id: '2' } });
    setDay(2);
    await write('a', { 'x.a': { id: '1', tags: { Team: 'blue' } } });
    expect(
      await rows(
        "SELECT address, action, path, old, new, actor FROM changes WHERE date(time) = '2026-03-02' ORDER BY 1",
      ),
    ).toEqual([
      ['x.a', 'updated', 'tags.Team', '"red"', '"blue"', 'admin'],
      ['x.b', 'removed', '', '{"id":"2"}', null, 'admin'],
    ]);
  });

  it('do not guess the version of a provider or module that no run has shown', async () => {
    await write('a', { 'module.net[0].aws_vpc.main': { id: '1' } });
    expect(await rows('SELECT source, version FROM providers')).toEqual([
      ['registry.terraform.io/hashicorp/aws', null],
    ]);
    expect(await rows('SELECT address, source, version FROM modules')).toEqual([['module.net', null, null]]);
  });
});

describe('a query at a time', () => {
  it('sees the states that there were, as they were', async () => {
    await write('gone', { 'x.a': { id: 'g' } });
    await write('kept', { 'x.a': { id: 'k1' } });
    setDay(3);
    await write('kept', { 'x.a': { id: 'k2' } });
    await write('late', { 'x.a': { id: 'l' } });
    await site.ask(stateOperations.deleteState, { state: 'gone' });
    const ids = "SELECT attributes ->> '$.id' FROM resources ORDER BY 1";
    expect(await rows(ids, { at: '2026-03-02' })).toEqual([['g'], ['k1']]);
    expect(await rows(ids)).toEqual([['k2'], ['l']]);
    expect(await rows(ids, { at: '2026-02-01' })).toEqual([]);
    const counts =
      'SELECT (SELECT count(*) FROM states), (SELECT count(*) FROM versions), (SELECT count(*) FROM changes)';
    expect(await rows(counts, { at: '1d' })).toEqual([[2, 2, 2]]);
    expect(await rows(counts)).toEqual([[2, 4, 4]]);
    await expect(ask(ids, { at: '2' })).rejects.toMatchObject({ code: 'version_across_states' });
  });
});

describe('what a query may see', () => {
  const GUESS = `SELECT state FROM resources WHERE attributes LIKE '%${SECRET.slice(0, 9)}%'
    UNION ALL SELECT state FROM changes WHERE new LIKE '%${SECRET.slice(0, 9)}%'
    UNION ALL SELECT state FROM outputs WHERE value LIKE '%${SECRET.slice(0, 9)}%'`;

  it('is its scope, whatever was loaded for others', async () => {
    await write('prod/a', { 'x.a': { id: '1' } });
    await write('dev/a', { 'x.a': { id: '2' } });
    const sql = 'SELECT state FROM resources UNION ALL SELECT state FROM stored_resources ORDER BY 1';
    expect(await rows(sql)).toHaveLength(4);
    const ofDev = { ...READER, scope: 'dev/*' };
    expect(await rows(sql, {}, ofDev)).toEqual([['dev/a'], ['dev/a']]);
    expect(await rows(sql, { scope: 'prod/*' }, ofDev)).toEqual([]);
    expect(
      await rows("SELECT stored_value('resources', 'prod/a', 'x', 0, '') FROM resources", {}, ofDev),
    ).toEqual([[null]]);
  });

  it('lacks a value as soon as it is known to be secret, in the past and in a consumer too', async () => {
    await write(
      'db',
      { 'x.a': { id: '1', note: SECRET } },
      { outputs: { o: { value: SECRET, type: 'string' } } },
    );
    await write('app', {
      'data.terraform_remote_state.db': { config: { address: 'http://ledger/state/db' } },
      'x.a': { id: '2', note: SECRET },
    });
    expect(await rows(GUESS)).toHaveLength(6);
    expect(await rows(GUESS, { at: '0s' })).toHaveLength(6);
    setDay(3);
    await write('db', { 'x.a': { id: '1', code: SECRET } }, {}, MARKED);
    expect(await rows(GUESS)).toEqual([]);
    expect(await rows(GUESS, { at: '2026-03-02' })).toEqual([]);
  });

  it('follows an allowance, and its end', async () => {
    await write('a', { 'x.a': { id: '1', token: 'not-really-a-secret' } });
    const token = "SELECT attributes ->> '$.token' FROM resources";
    expect(await rows(token)).toEqual([['(sensitive)']]);
    const { id } = await site.ask(secretOperations.allowValue, {
      state: 'a',
      address: 'x.a',
      path: 'token',
      reason: 'a name',
    });
    expect(await rows(token)).toEqual([['not-really-a-secret']]);
    await site.ask(secretOperations.revokeAllowance, { state: 'a', allowance: id });
    expect(await rows(token)).toEqual([['(sensitive)']]);
  });

  it('has nothing of a purged state, whose name and version numbers are used again', async () => {
    await write('a', { 'x.a': { id: 'old' } });
    const ids = "SELECT attributes ->> '$.id' FROM resources";
    expect(await rows(ids)).toEqual([['old']]);
    await site.ask(stateOperations.deleteState, { state: 'a' });
    await site.ask(adminOperations.purgeState, { state: 'a' });
    await write('a', { 'x.a': { id: 'new' } });
    expect(await rows(ids)).toEqual([['new']]);
  });

  it('names a state that cannot be read, each time', async () => {
    await write('a', { 'x.a': { id: '1' } });
    await site.write('sealed', ENCRYPTED);
    for (const table of ['resources', 'resources', 'changes', 'outputs', 'providers'])
      expect((await ask(`SELECT count(*) FROM ${table}`)).unread).toEqual({
        count: 1,
        states: ['sealed'],
        reasons: [expect.stringContaining('encrypted')],
      });
    await write('sealed', { 'x.a': { id: '1' } }, { serial: 10 });
    expect((await ask('SELECT count(*) FROM resources')).unread).toBeUndefined();
    expect((await ask('SELECT count(*) FROM changes')).unread).toMatchObject({ states: ['sealed'] });
    expect((await ask('SELECT count(*) FROM states')).unread).toBeUndefined();
  });
});

it('reads only the state that was written', async () => {
  for (const state of ['a', 'b', 'c']) await write(state, { 'x_a.a': { id: state } });
  const ids = "SELECT group_concat(attributes ->> '$.id' ORDER BY state) FROM resources WHERE type = 'x_a'";
  const { cache } = sqlOf(site.ledger);
  expect([await rows(ids), cache.reads]).toEqual([[['a,b,c']], 3]);
  await write('b', { 'x_a.a': { id: 'B' } });
  expect([await rows(ids), cache.reads]).toEqual([[['a,B,c']], 4]);
  // Until now only one type was read.
  expect([await rows('SELECT count(*) FROM resources'), cache.reads]).toEqual([[[3]], 7]);
  expect([await rows(ids), cache.reads]).toEqual([[['a,B,c']], 7]);
});

it('refuses all but one SELECT', async () => {
  await write('a', { 'x.a': { id: '1' } });
  const statements = [
    'DELETE FROM states',
    'WITH one AS (SELECT 1) DELETE FROM states RETURNING state',
    '/* SELECT */ PRAGMA temp_store = FILE',
    "ATTACH 'other.sqlite' AS other",
    "VACUUM INTO 'copy.sqlite'",
  ];
  for (const sql of statements) await expect(ask(sql)).rejects.toMatchObject({ code: 'not_a_select' });
  await expect(ask('SELECT 1; DELETE FROM states')).rejects.toMatchObject({ code: 'bad_sql' });
  expect(await rows('-- all\nSELECT count(*) FROM states; -- done')).toEqual([[1]]);
  expect(await rows('SELECT * FROM pragma_temp_store')).toEqual([[2]]);
});

it("gives SQLite's message for a mistake, and a suggestion", async () => {
  const mistakes = [
    ['SELECT adress FROM resources', 'no such column: adress', 'Did you mean address?'],
    ['SELECT * FROM resource', 'no such table: resource', 'Did you mean resources?'],
    ['SELECT * FROM aws_s3_bucket', 'no such table', "WHERE type = 'aws_s3_bucket'"],
    ['SELECT * FORM resources', 'syntax error', 'Did you mean FROM?'],
    ['SELECT 1 FROM resources WHERE type = "x"', 'no such column', 'single quotes'],
    ['SELECT attributes.tags.Team FROM resources', 'no such column', "attributes ->> '$.tags.Team'"],
    [' ', 'is empty', 'one SELECT'],
    ['\u001b[32mSELECT 1', 'control characters', 'plain text'],
    ['SELECT lenght(1)', 'no such function: lenght', 'Did you mean length?'],
    ['SELECT 1 FROM resources WHERE type = \u2018x\u2019', 'no such column', 'typographic quotes'],
    ['SELECT attributes ->> $.id FROM resources', 'unrecognized token', "'$.id'"],
  ];
  for (const [sql = '', message = '', remedy = ''] of mistakes)
    await expect(ask(sql)).rejects.toMatchObject({
      code: 'bad_sql',
      message: expect.stringContaining(message),
      remedy: expect.stringContaining(remedy),
    });
});
