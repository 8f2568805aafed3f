import { auditOperations, mirrorOperations, resourceOperations, type Operation, type Page } from '#contract';
import type { Principal } from '#core';
import { stateHead } from '#features/states';
import { deleteState } from '../../libs/features/states/writes.js';
import { ADMIN, InProcessLedger, READER } from '../support/in-process.js';
import { stateText } from '../support/state-files.js';

const { listResources, listResourcesInScope, search, searchParts } = resourceOperations;
const SECRET = 'correct-horse-battery';
const ENCRYPTED =
  '{"serial":9,"lineage":"lineage","meta":{},"encrypted_data":"AAAA","encryption_version":"v0"}';
const thing = (id: string, more: object = {}) => ({ attributes: { id, ...more } });

let site: InProcessLedger;
let serial: number;

beforeEach(async () => {
  site = await InProcessLedger.open();
  serial = 0;
});

const write = (state: string, objects: Record<string, object>, top: object = {}): Promise<void> =>
  site.write(state, stateText(objects, { serial: ++serial, ...top }));

function setDay(day: number): void {
  site.now = new Date(`2026-03-0${day}T00:00:00Z`);
}

async function pagesOf<Item>(
  operation: Operation<any, Page<Item>>,
  input: object,
  caller: Principal = READER,
): Promise<Page<Item>[]> {
  const pages = [await site.ask(operation, input, caller)];
  for (let cursor = pages[0]!.nextCursor; cursor !== null; cursor = pages.at(-1)!.nextCursor)
    pages.push(await site.ask(operation, { ...input, cursor }, caller));
  return pages;
}

async function listed(input: object = {}, caller?: Principal): Promise<string[]> {
  const pages = await pagesOf(listResourcesInScope, input, caller);
  return pages.flatMap(({ items }) => items.map(({ state, address, id }) => `${state} ${address} ${id}`));
}

async function found(contains: string, input: object = {}, caller?: Principal): Promise<unknown[][]> {
  const pages = await pagesOf(searchParts, { contains, ...input }, caller);
  return pages.flatMap(({ items }) => items.map((hit) => [hit.state, hit.address, hit.path, hit.value]));
}

describe('resources across states', () => {
  it('are those in both the scope asked for and that of the token, by state', async () => {
    await write('prod/web', { 'x.a': thing('1') });
    await write('dev/web', { 'x.a': thing('2') });
    await write('prod/db', { 'x.a': thing('3') });
    expect(await listed({ scope: 'prod/*' })).toEqual(['prod/db x.a 3', 'prod/web x.a 1']);
    const ofWeb = { ...READER, scope: '*/web' };
    expect(await listed({ scope: 'prod/*' }, ofWeb)).toEqual(['prod/web x.a 1']);
    expect(await listed({ cursor: '1.0.0.prod/db' }, ofWeb)).toEqual(['prod/web x.a 1']);
  });

  it('take filters that some states do not match', async () => {
    await write('a', { 'aws_s3.a': thing('1'), 'module.m.aws_vpc.a': thing('2'), 'tls_key.a': thing('3') });
    await write('b', { 'aws_s3.b': thing('4') });
    expect(await listed({ type: ['aws_s3', 'tls_key'] })).toEqual([
      'a aws_s3.a 1',
      'a tls_key.a 3',
      'b aws_s3.b 4',
    ]);
    expect(await listed({ target: ['module.m'] })).toEqual(['a module.m.aws_vpc.a 2']);
    expect(await listed({ provider: 'tls' })).toEqual(['a tls_key.a 3']);
    expect((await site.ask(listResources, { state: 'a', type: ['aws_vpc'] })).items).toMatchObject([
      { id: '2' },
    ]);
  });

  it('are as they were at a time, without the states that were deleted then', async () => {
    await write('a', { 'x.a': thing('first') });
    await write('b', { 'x.a': thing('gone') });
    setDay(3);
    for (const state of ['a', 'b']) await deleteState(site.ledger, state, ADMIN);
    setDay(5);
    await write('a', { 'x.a': thing('again') });
    expect(await listed({ at: '2026-02-01' })).toEqual([]);
    expect(await listed({ at: '2026-03-02' })).toEqual(['a x.a first', 'b x.a gone']);
    expect(await listed({ at: '1d' })).toEqual([]);
    expect(await listed()).toEqual(['a x.a again']);
    await expect(listed({ at: '1' })).rejects.toMatchObject({ code: 'version_across_states' });
  });

  it('keep to the version that a page began, whatever is written meanwhile', async () => {
    await write('a.b', { 'x.a': thing('1'), 'x.b': thing('2') });
    await write('c', { 'x.a': thing('3') });
    const { nextCursor: cursor } = await site.ask(listResourcesInScope, { limit: 1 });
    await write('a.b', { 'x.b': thing('new') });
    expect(await listed({ limit: 1, cursor })).toEqual(['a.b x.b 2', 'c x.a 3']);
    await expect(listed({ cursor: '7' })).rejects.toMatchObject({ code: 'bad_cursor' });
  });

  it('come in pages of bounded work, even when nothing matches', async () => {
    const many = Object.fromEntries(Array.from({ length: 30_001 }, (_, n) => [`x.a[${n}]`, {}]));
    await write('large', { ...many, 'y.last': thing('1') });
    for (let n = 100; n <= 300; n++) await write(`small-${n}`, { [n === 300 ? 'y.a' : 'x.a']: thing('2') });
    const pages = await pagesOf(listResourcesInScope, { type: ['y'] });
    expect(pages.map(({ items }) => items.map(({ state }) => state))).toEqual([[], ['large'], ['small-300']]);
  }, 120_000);

  it('name a state whose newest version is opaque, and list it as it was before', async () => {
    await write('a', { 'x.a': thing('1') });
    await write('b', { 'x.a': thing('2') });
    setDay(3);
    await site.write('a', ENCRYPTED);
    const answer = { items: [{ state: 'b' }], unread: { count: 1, states: ['a'] } };
    expect(await site.ask(listResourcesInScope)).toMatchObject(answer);
    expect(await site.ask(searchParts, { contains: 'x.a' })).toMatchObject(answer);
    expect(await site.ask(listResourcesInScope, { scope: 'b' })).not.toHaveProperty('unread');
    expect(await listed({ at: '2026-03-02' })).toEqual(['a x.a 1', 'b x.a 2']);
    await expect(found('x.a', { state: 'a' })).rejects.toMatchObject({ code: 'state_opaque' });
  });

  it('name a mirrored state that has never been copied', async () => {
    await site.ask(mirrorOperations.openMirror, { state: 'a', location: 's3://bucket/a' });
    expect(await site.ask(listResourcesInScope)).toMatchObject({ items: [], unread: { states: ['a'] } });
  });

  it('name a damaged state, whatever is sought', async () => {
    await write('a', { 'x.a': thing('id-1', { filler: Array.from({ length: 500 }, (_, n) => n) }) });
    await write('b', { 'x.a': thing('id-2') });
    await listed();
    const { key } = (await stateHead(site.ledger, 'a')).latest!.document;
    const damaged = await InProcessLedger.open(site, (store) =>
      Object.assign(Object.create(store), {
        readStream: async (...args: Parameters<typeof store.readStream>) =>
          (await store.readStream(...args)).map((record) =>
            record.stream.endsWith(key) ? { ...record, data: Buffer.alloc(64, 1) } : record,
          ),
      }),
    );
    const unread = { count: 1, states: ['a'] };
    expect(await damaged.ask(listResourcesInScope)).toMatchObject({ items: [{ state: 'b' }], unread });
    for (const contains of ['id-1', 'never there'])
      expect(await damaged.ask(searchParts, { contains })).toEqual({ items: [], nextCursor: null, unread });
  });
});

describe('a search for parts', () => {
  it('finds them in addresses, values and outputs of the newest versions, in any case', async () => {
    await write('a', { 'x.old': thing('payments-old') });
    setDay(3);
    const outputs = { url: { value: 'https://payments.test', type: 'string' } };
    await write(
      'a',
      { 'x.Payments': thing('1', { tags: { Team: 'PAYMENTS-eu' }, payments: 1 }) },
      { outputs },
    );
    expect(await found('payMents')).toEqual([
      ['a', 'x.Payments', '', undefined],
      ['a', 'x.Payments', 'tags.Team', 'PAYMENTS-eu'],
      ['a', 'output.url', 'value', 'https://payments.test'],
    ]);
    for (const past of [{ at: '2026-03-02' }, { state: 'a', at: '1' }])
      expect(await found('payments', past)).toEqual([['a', 'x.old', 'id', 'payments-old']]);
    expect(await found('payments', { scope: 'b*' })).toEqual([]);
    await expect(found('payments', { state: 'b' })).rejects.toMatchObject({ code: 'unknown_state' });
  });

  it.each([
    ['"a\\u003cb\\u0026c"', 'a<b&', 'a<b&c'],
    ['"\\u0070ay"', 'PAY', 'pay'],
    ['"Z\\u00fcrich"', 'ZÜR', 'Zürich'],
    ['"Zürich"', 'ZÜR', 'Zürich'],
    ['"0.0.0.0\\/0"', '.0/0', '0.0.0.0/0'],
    ['"say \\"hi\\": now"', 'hi": n', 'say "hi": now'],
    ['"a+(b)*"', '+(b)*', 'a+(b)*'],
    ['12345678901234567890', '567890', '12345678901234567890'],
  ])('finds what the file spells as %s', async (spelling, contains, value) => {
    await site.write('a', stateText({ 'x.a': thing('@') }).replace('"@"', spelling));
    expect(await found(contains)).toEqual([['a', 'x.a', 'id', value]]);
  });

  it('gives the innermost place in a JSON-encoded string, and cuts a long value', async () => {
    const policy = JSON.stringify({ Statement: [{ Resource: 'arn:needle' }] });
    await write('a', { 'x.a': thing('1', { policy, text: `${'a'.repeat(500)}needle${'b'.repeat(500)}` }) });
    expect((await site.ask(searchParts, { contains: 'needle' })).items).toMatchObject([
      { path: 'policy.Statement[0].Resource', value: 'arn:needle' },
      { path: 'text', value: `…${'a'.repeat(40)}needle${'b'.repeat(154)}…`, truncated: true },
    ]);
  });

  it('pages through the hits of one object', async () => {
    await write('a', { 'x.a': thing('1', { list: ['n-1', 'n-2', 'n-3'] }), 'x.b': thing('n-4') });
    const pages = await pagesOf(searchParts, { contains: 'n-', limit: 2 });
    expect(pages.map(({ items }) => items.map(({ value }) => value))).toEqual([
      ['n-1', 'n-2'],
      ['n-3', 'n-4'],
    ]);
  });

  describe('beside a secret', () => {
    beforeEach(() =>
      write('a', {
        'x.a': thing('a-horse'),
        'x.b': {
          ...thing('2', { word: SECRET }),
          sensitive_attributes: [[{ type: 'get_attr', value: 'word' }]],
        },
        'x.c': thing('3', { url: `db://app/${SECRET}/main`, json: JSON.stringify({ copy: SECRET }) }),
      }),
    );

    it('answers a right guess as it does a wrong one', async () => {
      for (const contains of ['correct-h', SECRET, 'app/c', 'wrong-guess', 'sensitive', 'app/(', ')/main'])
        expect(await site.ask(searchParts, { contains }, READER)).toEqual({ items: [], nextCursor: null });
      expect(await pagesOf(searchParts, { contains: 'horse', limit: 1 })).toMatchObject([
        { items: [{ value: 'a-horse' }], nextCursor: null },
      ]);
    });

    it('finds the rest of a value, and shows it redacted', async () => {
      expect(await found('/main')).toEqual([['a', 'x.c', 'url', 'db://app/(sensitive)/main']]);
    });

    it('finds it for one who may reveal it, and records that', async () => {
      await expect(found('battery', { reveal: true })).rejects.toMatchObject({ kind: 'forbidden' });
      expect(await found('battery', { reveal: true }, ADMIN)).toContainEqual(['a', 'x.b', 'word', SECRET]);
      const { items } = await site.ask(auditOperations.listEvents, { type: ['RawRead'] });
      expect(items).toMatchObject([{ state: 'a', data: { via: 'search' } }]);
    });
  });
});

it('narrows a search for a whole value to a scope', async () => {
  for (const state of ['prod/a', 'dev/a']) await write(state, { 'x.a': thing('id-1') });
  expect((await site.ask(search, { value: 'id-1', scope: 'prod/*' })).items).toMatchObject([
    { state: 'prod/a' },
  ]);
});
