import { createHash, randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  adminOperations,
  auditOperations,
  driftOperations,
  graphOperations,
  lockOperations,
  recordingOperations,
  resourceOperations,
  runOperations,
  secretOperations,
  stateOperations,
} from '#contract';
import { LedgerError, type Principal } from '#core';
import { runsOf } from '#features/runs';
import type { StateProjection } from '#features/states';
import {
  DEFAULT_LIMITS,
  partitionsNamed,
  stateIdOf,
  type EventStore,
  type Projection,
  type ReadModelSettings,
} from '#store';
import { PROJECTIONS } from '../../apps/server/src/features.js';
import { cleanUp, pendingCleanups, tempDir } from '../support/cleanup.js';
import { ADMIN, InProcessLedger, READER } from '../support/in-process.js';
import { stateText } from '../support/state-files.js';
import { waitFor } from '../support/wait.js';

const SECRET = 'hunter2-Zq81-long-enough';
const RUN = {
  command: 'apply',
  context: { engine: { name: 'tofu', version: '1' }, providers: [], tapped: true, args: [] },
};

const thing = (id: string, serial = 1, more = {}) =>
  stateText({ 'x.a': { attributes: { id, ...more } } }, { serial });
const producer = (serial = 1) =>
  stateText({}, { serial, outputs: { pw: { value: SECRET, type: 'string', sensitive: true } } });
const consumer = () =>
  stateText({
    'data.terraform_remote_state.db': {
      attributes: { config: { address: 'http://ledger/state/db' }, outputs: { pw: SECRET } },
    },
    'x.a': { attributes: { id: 'id-1', url: `db://${SECRET}@host` } },
  });

let site: InProcessLedger;
let errors: unknown[];
/** What the planted projection does for a state's versions, after all the others have written their rows. */
let planted: Map<string, NonNullable<StateProjection['onEvent']>>;

const PLANTED: Projection = {
  revision: 1,
  onEvent: (logged, context) =>
    logged.event.type === 'StateWritten' ? planted.get(context.partition)?.(logged, context) : undefined,
};

function open(
  shared?: Parameters<typeof InProcessLedger.open>[0],
  settings: Partial<ReadModelSettings> = {},
) {
  return InProcessLedger.open(shared, undefined, DEFAULT_LIMITS, {
    projections: [...PROJECTIONS, PLANTED],
    onError: (error) => errors.push(error),
    ...settings,
  });
}

beforeEach(async () => {
  [errors, planted] = [[], new Map()];
  site = await open();
});

const throwIn = (state: string) =>
  planted.set(state, () => {
    throw new TypeError(`Cannot read ${SECRET}`);
  });

/** Keeps a state in the middle of its next version, as a large one would. */
function stall(state: string) {
  const control = { began: false, released: false };
  planted.set(state, async (_logged, { breathe }) => {
    control.began = true;
    while (!control.released) await (breathe() ?? nextTurn());
  });
  return control;
}

const idIn = async (state: string, on = site) =>
  (await on.ask(resourceOperations.listResources, { state }, READER)).items.at(-1)?.id;
const urlIn = async (state: string, on = site) =>
  (await on.ask(resourceOperations.showObjects, { state, address: 'x.a' }, READER)).items[0]!.attributes.url;
const setAside = { code: 'state_set_aside' };

describe('a state whose projection throws', () => {
  beforeEach(async () => {
    await site.write('bad', thing('id-1'));
    await idIn('bad');
    throwIn('bad');
    await site.write('bad', thing('id-2', 2));
    await site.write('good', thing('id-1'));
  });

  it('fails closed, by name and without the text of the error', async () => {
    for (const operation of [
      resourceOperations.listResources,
      stateOperations.listVersions,
      runOperations.listRuns,
      auditOperations.listEvents,
    ])
      await expect(site.ask<unknown>(operation, { state: 'bad' }, READER)).rejects.toMatchObject({
        ...setAside,
        message: 'bad is set aside on this server. The projections met an error in one of its events.',
      });
    await expect(site.ask(recordingOperations.startRun, { state: 'bad', ...RUN })).rejects.toMatchObject(
      setAside,
    );
    expect(errors).toEqual([expect.any(TypeError)]);
  });

  it('stops no query, recorded apply or look for a run in another state', async () => {
    expect(await idIn('good')).toBe('id-1');
    const { id } = await site.ask(recordingOperations.startRun, { state: 'good', ...RUN });
    expect(await site.ask(runOperations.showRun, { id: id.slice(0, 8) })).toMatchObject({
      id,
      state: 'good',
    });
    await expect(idIn('bad')).rejects.toMatchObject(setAside);
    await expect(site.ask(runOperations.showRun, { id: 'ffffffff' })).rejects.toMatchObject({
      code: 'unknown_run',
    });
  });

  it('is listed with its true version and lock', async () => {
    await site.ask(lockOperations.holdState, { state: 'bad', reason: 'looking' });
    const bad = {
      name: 'bad',
      version: 2,
      lock: { operation: 'manual' },
      setAside: { since: site.now.toISOString() },
    };
    expect(await site.ask(stateOperations.getState, { state: 'bad' })).toMatchObject(bad);
    expect((await site.ask(stateOperations.overview)).items).toMatchObject([
      bad,
      { name: 'good', setAside: undefined },
    ]);
    expect((await site.ask(lockOperations.listLocks)).items).toMatchObject([{ state: 'bad' }]);
    const first = await site.ask(stateOperations.listStates, { limit: 1 });
    const second = await site.ask(stateOperations.listStates, { limit: 1, cursor: first.nextCursor });
    expect([first.items, second.items, second.nextCursor]).toMatchObject([[bad], [{ name: 'good' }], null]);
  });

  it('is named by the answers that would cover it, to those who may see it', async () => {
    const unread = { count: 1, states: ['bad'] };
    expect(await site.ask(resourceOperations.search, { value: 'id-1' })).toMatchObject({
      items: [{ state: 'good' }],
      unread,
    });
    for (const [operation, input] of [
      [driftOperations.listDriftInScope, {}],
      [auditOperations.listEvents, {}],
      [secretOperations.listSecrets, { state: 'good' }],
      [graphOperations.listLinks, { state: 'good' }],
      [graphOperations.getImpact, { state: 'good', target: ['x.a'] }],
    ] as const)
      expect(await site.ask<unknown>(operation, input)).toMatchObject({ unread });
    const scoped: Principal = { ...READER, scope: 'good' };
    expect(await site.ask(resourceOperations.search, { value: 'id-1' }, scoped)).not.toHaveProperty('unread');
    expect(await site.ask(secretOperations.listSecrets, { state: 'good' }, scoped)).not.toHaveProperty(
      'unread',
    );
    expect(await site.ask(driftOperations.listDriftInScope, { scope: 'go*' })).not.toHaveProperty('unread');
  });

  it('is projected again on request, and at a start', async () => {
    expect(await site.ask(auditOperations.rebuild, { state: 'bad' })).toMatchObject({ setAside: ['bad'] });
    planted.clear();
    await expect(idIn('bad')).rejects.toMatchObject(setAside);
    expect(await site.ask(auditOperations.rebuild, { state: 'bad' })).toEqual({ events: 2 });
    expect(await idIn('bad')).toBe('id-2');

    throwIn('bad');
    await site.write('bad', thing('id-3', 3));
    await expect(idIn('bad')).rejects.toMatchObject(setAside);
    planted.clear();
    expect(await idIn('bad', await open(site))).toBe('id-3');
  });

  it('can be deleted and purged, on any server, though the bug stays', async () => {
    const replica = await open(site, { directory: tempDir() });
    await expect(idIn('bad', replica)).rejects.toMatchObject(setAside);
    await site.ask(stateOperations.deleteState, { state: 'bad' });
    expect((await site.ask(stateOperations.listStates)).items).toMatchObject([{ name: 'good' }]);
    await site.ask(adminOperations.purgeState, { state: 'bad' });
    for (const server of [site, replica]) {
      expect((await server.ask(stateOperations.listVersions, { state: 'bad' })).items).toEqual([]);
      expect(server.models.setAside().size).toBe(0);
    }
  });
});

describe('a state that inherits secrets', () => {
  it('shows no value while its producer is set aside', async () => {
    throwIn('db');
    await site.write('db', producer());
    await site.write('app', consumer());
    await expect(urlIn('app')).rejects.toMatchObject({
      ...setAside,
      message: expect.stringMatching(/^db is/),
    });
    expect(await site.ask(resourceOperations.search, { value: SECRET }, READER)).toMatchObject({
      items: [],
      unread: { states: ['app', 'db'] },
    });
    const unread = { count: 1, states: ['app'] };
    expect(
      await site.ask(resourceOperations.search, { value: 'id-1' }, { ...READER, scope: 'app' }),
    ).toMatchObject({ unread });
    expect(await site.ask(driftOperations.listDriftInScope, { scope: 'app*' })).toMatchObject({ unread });
    await site.ask(recordingOperations.startRun, { state: 'app', ...RUN });
  });

  it('waits for its producer', async () => {
    const db = stall('db');
    await site.write('db', producer());
    await site.write('app', consumer());
    await site.write('other', thing('id-1'));
    let url: unknown;
    const asking = urlIn('app').then((shown) => (url = shown));
    await waitFor('the producer', () => db.began);
    await idIn('other');
    expect(url).toBeUndefined();
    db.released = true;
    expect(await asking).toBe('db://(sensitive)@host');
  });

  it.each(['db', 'app'])(
    'hides the outputs of a purged producer when %s is projected first',
    async (first) => {
      await site.write('db', producer());
      await site.write('app', consumer());
      await site.ask(stateOperations.deleteState, { state: 'db' });
      await site.ask(adminOperations.purgeState, { state: 'db' });
      const replica = await open(site, { directory: tempDir() });
      await replica.ask(stateOperations.listVersions, { state: first });
      expect(await urlIn('app', replica)).toBe('db://(sensitive)@host');
      await replica.models.rebuild('app');
      expect(await urlIn('app', replica)).toBe('db://(sensitive)@host');
    },
  );
});

describe('a state in the middle of a long event', () => {
  it('holds up no other, and shows nothing of that event until it is whole', async () => {
    await site.write('large', thing('id-1'));
    await idIn('large');
    const large = stall('large');
    await site.write('large', thing('id-2', 2));
    let id: unknown;
    const asking = idIn('large').then((shown) => (id = shown));
    await waitFor('the long event', () => large.began);
    for (const serial of [1, 2, 3]) {
      await site.write('small', thing(`small-${serial}`, serial));
      expect(await idIn('small')).toBe(`small-${serial}`);
    }
    expect(await site.ask(secretOperations.listSecrets, { state: 'small' })).toMatchObject({
      unread: { states: ['large'] },
    });
    expect(id).toBeUndefined();
    large.released = true;
    expect(await asking).toBe('id-2');
  });

  it('is projected again if it fails after a part was committed', async () => {
    await site.write('large', thing('id-1'));
    planted.set('large', async ({ event }, { breathe }) => {
      if (event.revision === 0) return;
      const small = site.write('small', thing('id-1')).then(() => idIn('small'));
      while (!(await Promise.race([small, nextTurn()]))) await breathe();
      throw new Error('late');
    });
    await site.write('large', thing('id-2', 2));
    await expect(idIn('large')).rejects.toMatchObject(setAside);
    planted.clear();
    await site.models.rebuild('large');
    expect(await idIn('large')).toBe('id-2');
    expect(await site.rows(`SELECT version FROM revisions WHERE state = 'large'`)).toEqual([
      { version: 1 },
      { version: 2 },
    ]);
  });
});

describe('a new server', () => {
  async function replica<Result>(use: (server: InProcessLedger) => Promise<Result>): Promise<Result> {
    const keep = pendingCleanups();
    return use(await open(site, { directory: tempDir() })).finally(() => cleanUp(keep));
  }

  it('gives the same cursors whichever state it projects first', async () => {
    for (const state of ['a', 'b', 'c']) await site.write(state, thing('shared-id'));
    const cursorAfter = (first: string) =>
      replica(async (server) => {
        await idIn(first, server);
        const { nextCursor: cursor } = await server.ask(resourceOperations.search, {
          value: 'shared-id',
          limit: 1,
        });
        const rest = await site.ask(resourceOperations.search, { value: 'shared-id', cursor });
        return [cursor, rest.items.map(({ state }) => state)];
      });
    expect(await cursorAfter('c')).toEqual([(await cursorAfter('a'))[0], ['b', 'c']]);
  });

  describe('that has not projected a state', () => {
    const SHOWING_SCHEMA = {
      ...{ type: 'CallStarted', at: 1, call: 1, method: 'ReadResource', operation: 'read', provider: 'x' },
      ...{ resourceType: 'x', request: { prior: { value: {}, sensitive: [['url']] } } },
    };

    async function record(on: InProcessLedger, records: object[], branch?: string) {
      const git = branch && { commit: 'c', branch, dirty: false };
      const { id } = await on.ask(recordingOperations.startRun, {
        state: 'recorded',
        ...RUN,
        context: { ...RUN.context, git },
      });
      const runner = { ...ADMIN, runId: id, runState: 'recorded' };
      const append = (first: number, batch: object[]) =>
        on.ask(
          recordingOperations.appendRecords,
          { id, file: Buffer.from(JSON.stringify({ first, records: batch })) },
          runner,
        );
      await append(0, records);
      return { id, append };
    }

    const urlOnReplica = () => replica((server) => urlIn('old', server));
    const shareLearned = () =>
      site.models.read((view) => view.require(partitionsNamed('recorded'), { reactors: ['schemas'] }));

    beforeEach(async () => {
      await site.write('old', thing('id-1', 1, { url: SECRET }));
      await site.write('recorded', thing('id-2'));
      expect(await urlIn('old')).toBe(SECRET);
    });

    it('knows a schema as soon as a run of that state has shown it', async () => {
      await record(site, [SHOWING_SCHEMA]);
      throwIn('recorded');
      expect([await urlIn('old'), await urlOnReplica()]).toEqual(['(sensitive)', '(sensitive)']);
    });

    it('knows that of a plan from another branch only from its apply', async () => {
      await record(site, [{ type: 'ApplyStarted', at: 1 }], 'main');
      const { append } = await record(site, [SHOWING_SCHEMA], 'feature');
      await shareLearned();
      expect([await urlIn('old'), await urlOnReplica()]).toEqual([SECRET, SECRET]);
      await append(1, [{ type: 'ApplyStarted', at: 2 }]);
      await shareLearned();
      expect(await urlOnReplica()).toBe('(sensitive)');
    });

    it('knows that of a run in format 1, once any server has gone through it', async () => {
      const { id: model } = await record(site, []);
      const [id, [started]] = [randomUUID(), await site.events(`run-${model}`)];
      const data = { ...started!.data, hasUnsharedSchemas: true };
      await site.ledger.journal.record(
        `run-${id}`,
        { ...ADMIN, state: 'recorded', runId: id },
        { type: 'RunStarted', data },
      );
      const runs = runsOf(site.ledger);
      await runs.commit({ id, state: 'recorded' }, 'ci', async (head) => {
        const payload = await runs.putBatch(
          head,
          [],
          Buffer.from(JSON.stringify({ first: 0, records: [SHOWING_SCHEMA] })),
        );
        return [
          { type: 'RecordsStored', data: { first: 0, count: 1, payload, mutates: false, nextCall: 2 } },
        ];
      });
      await shareLearned();
      throwIn('recorded');
      expect(await urlOnReplica()).toBe('(sensitive)');
    });

    it("refuses that state's plan for another", async () => {
      const planFileSha256 = createHash('sha256').update('a plan').digest('hex');
      await record(site, [
        { type: 'PlanRecorded', at: 1, mode: 'normal', refreshed: true, targets: [], planFileSha256 },
      ]);
      throwIn('recorded');
      const applying = replica((server) =>
        server.ask(recordingOperations.startRun, { state: 'old', ...RUN, planFileSha256 }),
      );
      await expect(applying).rejects.toMatchObject({ code: 'plan_for_other_state' });
    });
  });
});

describe('a state that waits for the store', () => {
  /** A new server whose reads of packs go through `before`. */
  async function replicaWith(before: (stream: string) => Promise<void>) {
    const wrap = (store: EventStore) =>
      Object.create(store, {
        readStream: {
          value: async (stream: string, range: any) => (
            await before(stream),
            store.readStream(stream, range)
          ),
        },
      });
    return InProcessLedger.open(site, wrap, DEFAULT_LIMITS, {
      projections: [...PROJECTIONS, PLANTED],
      directory: tempDir(),
      onError() {},
    });
  }

  it('holds up no other', async () => {
    for (const state of ['slow', 'good']) await site.write(state, thing('id-1'));
    const read = { began: false, released: false };
    const replica = await replicaWith(async (stream) => {
      if (!stream.startsWith(`payload-${stateIdOf('slow')}`)) return;
      read.began = true;
      await waitFor('the release', () => read.released);
    });
    const slow = idIn('slow', replica);
    await waitFor('the read', () => read.began);
    expect(await idIn('good', replica)).toBe('id-1');
    read.released = true;
    expect(await slow).toBe('id-1');
  });

  it('keeps its rows through an outage in the middle of an event', async () => {
    await site.write('large', thing('id-1'));
    await idIn('large');
    const seen: number[] = [];
    planted.set('large', async ({ event }, { load }) => {
      let attempts = 0;
      seen.push(event.revision);
      await load(async () => {
        if (attempts++ > 0) return;
        await site.write('small', thing('id-1')).then(() => idIn('small'));
        throw new LedgerError('unavailable', 'store_unavailable', 'No answer.');
      });
    });
    await site.write('large', thing('id-2', 2));
    expect([await idIn('large'), seen]).toEqual(['id-2', [1]]);
  });
});

it('marks a state as heavy for a large object or plan', async () => {
  await site.write('small', thing('id-1'));
  await site.write('object', thing('id-1', 1, { body: 'some words '.repeat(30_000) }));
  const { id } = await site.ask(recordingOperations.startRun, { state: 'plan', ...RUN });
  const file = Buffer.from(`{"format_version":"1.2","resource_changes":[]${' '.repeat(17 * 2 ** 20)}}`);
  await site.ask(
    recordingOperations.storeArtifact,
    { id, kind: 'plan-json', file },
    { ...ADMIN, runId: id, runState: 'plan' },
  );
  expect(await site.rows('SELECT name FROM partitions WHERE heavy')).toEqual([
    { name: 'object' },
    { name: 'plan' },
  ]);
});
