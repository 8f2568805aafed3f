import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  auditOperations,
  lockOperations,
  recordingOperations,
  resourceOperations,
  stateOperations,
  type Page,
} from '#contract';
import type { Principal } from '#core';
import { RUN_RULES } from '#features/recovery';
import { stateHead } from '#features/states';
import { DEFAULT_LIMITS } from '#store';
import { importState } from '../../libs/features/states/imports.js';
import { lockState } from '../../libs/features/states/locks.js';
import { deleteState } from '../../libs/features/states/writes.js';
import { cleanUp, pendingCleanups, tempDir } from '../support/cleanup.js';
import { ADMIN, InProcessLedger, READER } from '../support/in-process.js';
import { stateText } from '../support/state-files.js';

const request = { state: 'app' };
const limit = 100;
const marked = (name: string) => [[{ type: 'get_attr', value: name }]];
const thing = (id: string, more: object = {}) => ({ attributes: { id, ...more } });

let site: InProcessLedger;
let serial: number;

beforeEach(async () => {
  site = await InProcessLedger.open();
  serial = 0;
});

async function write(...versions: Record<string, object>[]): Promise<void> {
  for (const objects of versions) await site.write('app', stateText(objects, { serial: ++serial }));
}

const blameOf = async (address: string, path?: string) =>
  (await site.ask(resourceOperations.blame, { ...request, address, path, limit }, READER)).items;
const hitsOf = async (value: string, caller = READER) =>
  (await site.ask(resourceOperations.search, { value, limit }, caller)).items;

async function allPages<Item>(read: (cursor?: string) => Promise<Page<Item>>): Promise<Item[]> {
  const items: Item[] = [];
  for (let page = await read(); ; page = await read(page.nextCursor)) {
    items.push(...page.items);
    if (page.nextCursor === null) return items;
  }
}

describe('blame', () => {
  it('follows an object through a move, from either address', async () => {
    await write(
      { 'x.a': thing('id-1', { size: 1 }) },
      { 'x.b': thing('id-1', { size: 1 }) },
      { 'x.b': thing('id-1', { size: 2 }) },
    );
    expect(await blameOf('x.b', 'size')).toMatchObject([
      { version: 1, address: 'x.a', path: 'size', after: 1 },
      { version: 3, address: 'x.b', path: 'size', before: 1, after: 2 },
    ]);
    expect(await blameOf('x.a', 'size')).toEqual(await blameOf('x.b', 'size'));
  });

  it('keeps histories apart when objects swap addresses or shift into a freed one', async () => {
    const [one, two] = [thing('id-1'), thing('id-2')];
    await write({ 'x.a[0]': one, 'x.a[1]': two }, { 'x.a[0]': two, 'x.a[1]': one }, { 'x.a[0]': one });
    expect(await blameOf('x.a[0]', 'id')).toMatchObject([{ version: 1, after: 'id-1' }]);
    expect((await blameOf('x.a[0]')).map(({ action }) => action)).toEqual(['created', 'moved', 'moved']);
  });

  it('goes on across a removal and a new object at the same address', async () => {
    await write({ 'x.a': thing('id-1') }, {}, { 'x.a': thing('id-2') });
    expect((await blameOf('x.a', 'id')).map(({ action, before, after }) => [action, before, after])).toEqual([
      ['created', undefined, 'id-1'],
      ['removed', 'id-1', undefined],
      ['created', undefined, 'id-2'],
    ]);
  });

  it('does not take an opaque version for a removal', async () => {
    await write({ 'x.a': thing('id-1') });
    await site.write('app', '{"serial": 2, "encrypted_data": "AAAA"}');
    await expect(
      site.ask(resourceOperations.listResources, { ...request, limit }, READER),
    ).rejects.toMatchObject({
      code: 'state_opaque',
    });
    serial++;
    await write({ 'x.a': thing('id-1') });
    expect((await blameOf('x.a')).map(({ version }) => version)).toEqual([1]);
    expect(
      (await site.ask(auditOperations.listEvents, { type: ['ResourceRemoved'], limit }, READER)).items,
    ).toEqual([]);
  });
});

describe('secrets', () => {
  const secret = 'correct-horse';

  it('hides a value in old versions once it is marked in a new one', async () => {
    await write({ 'x.a': thing('id-1', { note: secret }) });
    expect(await hitsOf(secret)).toHaveLength(1);
    await write({ 'x.b': { ...thing('id-2', { pw: secret }), sensitive_attributes: marked('pw') } });
    const answers = [
      await site.ask(resourceOperations.showObjects, { ...request, address: 'x.a', at: '1', limit }, READER),
      await site.ask(resourceOperations.diffVersions, { ...request, from: '1', to: '2', limit }, READER),
      await blameOf('x.a'),
    ];
    expect(JSON.stringify(answers)).not.toContain(secret);
    expect(await site.ask(resourceOperations.search, { value: secret, limit: 1 }, READER)).toEqual({
      items: [],
      nextCursor: null,
    });
  });

  it("hides a producer's secret in a state that consumes it", async () => {
    const config = { address: 'https://ledger.example/state/shared/db' };
    await write({
      'data.terraform_remote_state.db': thing('-', { config, outputs: { url: `db://${secret}@host` } }),
    });
    await site.write(
      'shared/db',
      stateText({}, { outputs: { pw: { value: secret, type: 'string', sensitive: true } } }),
    );
    const { items } = await site.ask(
      resourceOperations.showObjects,
      { ...request, address: 'data.terraform_remote_state.db', limit },
      READER,
    );
    expect(items[0]?.attributes.outputs).toEqual({ url: 'db://(sensitive)@host' });
  });

  it('shows nothing of a version that only a higher limit has made readable', async () => {
    const strict = await InProcessLedger.open(site, undefined, { ...DEFAULT_LIMITS, maxDepth: 12 });
    const deep = JSON.parse(`${'['.repeat(20)}${']'.repeat(20)}`);
    await strict.write('app', stateText({ 'x.a': thing('id-1', { password: secret, copy: secret, deep }) }));
    await expect(
      site.ask(resourceOperations.showObjects, { ...request, address: 'x.a', limit }, READER),
    ).rejects.toMatchObject({
      code: 'state_opaque',
    });
  });

  it('reveals only to those who may, and records it', async () => {
    await write({ 'x.a': thing('id-1', { password: secret }) });
    const query = { address: 'x.a', reveal: true, limit };
    await expect(
      site.ask(resourceOperations.showObjects, { ...request, ...query }, READER),
    ).rejects.toMatchObject({ code: 'forbidden' });
    const { items } = await site.ask(resourceOperations.showObjects, { ...request, ...query }, ADMIN);
    expect(items[0]?.attributes.password).toBe(secret);
    const reads = await site.ask(auditOperations.listEvents, { type: ['RawRead'], limit }, READER);
    expect(reads.items).toMatchObject([
      { actor: 'admin', state: 'app', data: { via: 'show', address: 'x.a' } },
    ]);
  });
});

describe('import', () => {
  it('ends on the newest file of a history, even one that the deleted state had', async () => {
    const files = [1, 2, 3].map((size) => stateText({ 'x.a': thing('id-1', { size }) }, { serial: size }));
    await site.write('app', files[2]!);
    await deleteState(site.ledger, 'app', ADMIN);
    for (const file of [...files, ...files]) {
      await site.ask(stateOperations.importState, {
        ...request,
        file: Buffer.from(file),
        batch: 'b',
        more: file !== files[2],
      });
    }
    const { items } = await site.ask(stateOperations.listVersions, { ...request, limit }, READER);
    expect(items.map((version) => version.serial)).toEqual([3, 1, 2, 3]);
  });
});

describe('search', () => {
  it('gives each stretch of versions in which a value stood, within scope', async () => {
    const having = (ip: string, size = 1) => ({ 'x.a': thing('id-1', { ip, size }) });
    await write(having('10.0.0.1'), having('10.0.0.1', 2), having('10.0.0.2'), having('10.0.0.1'));
    expect(await hitsOf('10.0.0.1')).toMatchObject([
      { state: 'app', address: 'x.a', path: 'ip', firstVersion: 1, lastVersion: 2, current: false },
      { firstVersion: 4, lastVersion: 4, current: true },
    ]);
    expect(await hitsOf('10.0.0.1', { ...READER, scope: 'other/*' })).toEqual([]);
  });
});

describe.each([
  [
    'search',
    (caller: Principal, state: string) =>
      site.ask(resourceOperations.search, { value: 'id-1', state, limit }, caller),
  ],
  [
    'the log',
    (caller: Principal, state: string) => site.ask(auditOperations.listEvents, { state, limit }, caller),
  ],
])('%s of one state', (_name, list) => {
  it.each(['app', 'absent'])(
    'refuses %s outside the scope, so that no answer tells if it exists',
    async (state) => {
      await write({ 'x.a': thing('id-1') });
      await expect(list({ ...READER, scope: 'other/*' }, state)).rejects.toMatchObject({
        code: 'out_of_scope',
      });
    },
  );

  it('takes the name in either Unicode form', async () => {
    await site.write('caf\u00e9', stateText({ 'x.a': thing('id-1') }));
    expect((await list(READER, 'cafe\u0301')).items).toMatchObject([{ state: 'caf\u00e9' }]);
  });
});

describe('locks', () => {
  const claim = { id: 'lock-1', operation: 'OperationTypeApply', who: 'me', engineVersion: '1.9.0' };

  it("name the commit of the holder's run, as the state does", async () => {
    const git = { commit: 'abc123', dirty: false };
    const context = {
      engine: { name: 'tofu', version: '1.9.0' },
      providers: [],
      tapped: true,
      args: [],
      git,
    } as const;
    const run = await site.ask(recordingOperations.startRun, { ...request, command: 'plan', context });
    await lockState(site.ledger, 'app', { ...ADMIN, runId: run.id }, claim, RUN_RULES);
    expect((await site.ask(lockOperations.listLocks, { limit }, READER)).items).toMatchObject([
      { commit: 'abc123' },
    ]);
  });

  it('are listed, and so is the log, without a note that is damaged', async () => {
    await lockState(site.ledger, 'app', ADMIN, { ...claim, note: 'long '.repeat(400) }, RUN_RULES);
    const damaged = await InProcessLedger.open(site, (store) =>
      Object.assign(Object.create(store), {
        readStream: async (...args: Parameters<typeof store.readStream>) =>
          args[0].startsWith('payload-') ? [] : store.readStream(...args),
      }),
    );
    expect((await damaged.ask(lockOperations.listLocks, { limit }, READER)).items).toMatchObject([
      { id: 'lock-1', reason: undefined },
    ]);
    expect((await damaged.ask(auditOperations.listEvents, { limit }, READER)).items).toMatchObject([
      { type: 'LockAcquired', note: undefined },
    ]);
  });
});

describe('paging and time', () => {
  const many = (count: number) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, key) => [`x.a[${key}]`, thing(`id-${key}`, { env: 'prod' })]),
    );

  it('gives the same items in small pages, even when a write comes between', async () => {
    await write(many(7));
    expect(
      await allPages((cursor) =>
        site.ask(resourceOperations.search, { value: 'prod', cursor, limit: 2 }, READER),
      ),
    ).toEqual(await hitsOf('prod'));
    const listed = await allPages(async (cursor) => {
      const page = await site.ask(resourceOperations.listResources, { ...request, cursor, limit: 3 }, READER);
      await write(many(2));
      return page;
    });
    expect(listed.map(({ id }) => id)).toEqual([0, 1, 2, 3, 4, 5, 6].map((key) => `id-${key}`));
  });

  it('finds the version that was current at a time or an age', async () => {
    await write(many(1));
    site.now = new Date('2026-03-05T00:00:00Z');
    await write(many(2));
    const countAt = async (at: string) =>
      (await site.ask(resourceOperations.listResources, { ...request, at, limit }, READER)).items.length;
    expect([
      await countAt('2026-03-04'),
      await countAt('2d'),
      await countAt('0s'),
      await countAt('1'),
    ]).toEqual([1, 1, 2, 1]);
    await expect(countAt('2026-02-01')).rejects.toMatchObject({ code: 'unknown_version' });
  });
});

it('compares with the empty state at a time before the first version', async () => {
  await write({ 'x.a': thing('id-1') });
  const actions = async (from: string, to: string) =>
    (await site.ask(resourceOperations.diffVersions, { ...request, from, to }, READER)).items.map(
      ({ action }) => action,
    );
  expect(await actions('2026-01-01', '2026-04-01')).toEqual(['created']);
  expect(await actions('2026-04-01', '2026-01-01')).toEqual(['removed']);
  expect(await actions('2026-01-01', '2026-02-01')).toEqual([]);
  await expect(actions('1', '2')).rejects.toMatchObject({ code: 'unknown_version' });
});

it('dates a file imported over written versions by its import, when looking for a time', async () => {
  await write({ 'x.a': thing('written') });
  site.now = new Date('2026-03-05T00:00:00Z');
  const file = Buffer.from(stateText({ 'x.a': thing('imported') }));
  const terms = { file, time: '2026-01-01T00:00:00.000Z', replace: true, more: false };
  await importState(site.ledger, 'app', ADMIN, terms, async () => undefined);
  const idAt = async (at: string) =>
    (await site.ask(resourceOperations.listResources, { ...request, at, limit }, READER)).items[0]?.id;
  expect([await idAt('2026-03-03'), await idAt('2026-03-06')]).toEqual(['written', 'imported']);
});

describe('the read models', () => {
  const versionsIn = async (one: InProcessLedger) =>
    (await one.ask(stateOperations.listVersions, { ...request, limit }, READER)).items.map((v) => v.serial);

  /** Opens the data directory, runs `use`, and closes it again. */
  async function visit(
    place: InProcessLedger,
    use: (opened: InProcessLedger) => Promise<unknown>,
  ): Promise<void> {
    const keep = pendingCleanups();
    await use(await InProcessLedger.open(place));
    await cleanUp(keep);
  }

  it('project each event once when two processes share them', async () => {
    const second = await InProcessLedger.open(site);
    for (let size = 1; size <= 10; size++) {
      await write({ 'x.a': thing('id-1', { size }) });
      const [here, there] = await Promise.all([versionsIn(site), versionsIn(second)]);
      expect([here.length, there.length]).toEqual([size, size]);
    }
    expect(await blameOf('x.a', 'size')).toHaveLength(10);
  });

  it('start afresh when the store was put back to an older copy, or their file is broken', async () => {
    const place = { dataDirectory: tempDir(), masterKey: site.masterKey } as InProcessLedger;
    const [store, copy] = [join(place.dataDirectory, 'ledger.sqlite'), join(tempDir(), 'copy')];
    const add = (next: number) => (opened: InProcessLedger) =>
      opened.write('app', stateText({}, { serial: next })).then(() => versionsIn(opened));
    await visit(place, add(1));
    cpSync(store, copy);
    await visit(place, add(2));
    cpSync(copy, store);
    await visit(place, async (opened) => expect(await add(3)(opened)).toEqual([1, 3]));

    const file = readdirSync(place.dataDirectory).find((name) => /^read-models.*sqlite$/.test(name))!;
    writeFileSync(
      join(place.dataDirectory, file),
      'not a database, and long enough to be read as a header'.repeat(9),
    );
    await visit(place, async (opened) => expect(await versionsIn(opened)).toEqual([1, 3]));
  });

  it('fail closed for a damaged state, while it can still be written and others still answer', async () => {
    await write({ 'x.a': thing('id-1') });
    await site.write('other', stateText({ 'x.a': thing('id-9') }));
    const { latest } = await stateHead(site.ledger, 'app');
    const damaged = await InProcessLedger.open(site, (store) =>
      Object.assign(Object.create(store), {
        readStream: async (...args: Parameters<typeof store.readStream>) =>
          (await store.readStream(...args)).map((record) =>
            record.stream.endsWith(latest!.document.key) && record.revision === 0
              ? { ...record, data: Buffer.alloc(64, 1) }
              : record,
          ),
      }),
    );
    await damaged.models.rebuild();
    await damaged.write('app', stateText({ 'x.a': thing('id-2') }, { serial: 2 }));
    await expect(
      damaged.ask(resourceOperations.listResources, { ...request, limit }, READER),
    ).rejects.toMatchObject({
      code: 'history_damaged',
    });
    expect(await versionsIn(damaged)).toEqual([1, 2]);
    expect(
      (await damaged.ask(resourceOperations.listResources, { state: 'other', limit }, READER)).items,
    ).toMatchObject([{ id: 'id-9' }]);
  });

  it('search the other states that share a value with a damaged one', async () => {
    await write({ 'x.a': thing('id-1') }, { 'x.a': thing('id-1', { size: 2 }) });
    await site.write('other', stateText({ 'x.a': thing('id-1') }));
    const damaged = await InProcessLedger.open(site, (store) =>
      Object.assign(Object.create(store), {
        readStream: async (...args: Parameters<typeof store.readStream>) =>
          (await store.readStream(...args)).map((record) =>
            record.type === 'StateWritten' && record.revision === 1
              ? { ...record, data: Buffer.alloc(8) }
              : record,
          ),
      }),
    );
    await damaged.models.rebuild();
    const find = (value: string, state?: string) =>
      damaged.ask(resourceOperations.search, { value, state, limit }, READER);
    const unread = { count: 1, states: ['app'] };
    expect(await find('id-1')).toMatchObject({ items: [{ state: 'other' }], unread });
    expect(await find('never there')).toMatchObject({ items: [], unread });
    await expect(find('never there', 'app')).rejects.toMatchObject({ code: 'history_damaged' });
  });
});
