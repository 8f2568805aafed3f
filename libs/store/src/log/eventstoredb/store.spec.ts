import { randomBytes, randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  describeEventStore,
  expectToOutlastOutage,
  openAt,
  record,
  texts,
  wholeLog,
} from '../../../../../test/support/event-store-contract.js';
import { emptyEventStoreDbUrl, EventStoreDbTestServer } from '../../../../../test/support/eventstoredb.js';
import { waitFor } from '../../../../../test/support/wait.js';
import { LOG_START, NO_STREAM } from '../port.js';
import { verifyChain } from '../verify.js';

describeEventStore(
  process.env.TFLEDGER_TEST_ESDB_URL ? 'a real EventStoreDB' : 'the EventStoreDB test server',
  async () => {
    const url = await emptyEventStoreDbUrl();
    return () => openAt(url);
  },
);

describe('the EventStoreDB store', () => {
  let server: EventStoreDbTestServer;
  beforeEach(async () => {
    server = await EventStoreDbTestServer.start();
  });

  function appendForeignJson(stream: string, json: string) {
    const [data, metadata] = [Buffer.from(json), Buffer.alloc(0)];
    server.log.append(stream, 'any', [
      { id: randomUUID(), type: 'Other', contentType: 'application/json', data, metadata },
    ]);
  }

  it('outlasts an outage', () => expectToOutlastOutage(server.url, server));

  it('fails none of the calls that are under way while it turns to a new leader', async () => {
    const nodes = await EventStoreDbTestServer.startCluster(3);
    const store = await openAt(nodes[0]!.url);
    for (let election = 1; election <= 30; election++) {
      nodes[election % 3]!.winElection();
      const calls: Promise<unknown>[] = [];
      for (let call = 0; call < 20; call++) {
        const made = call % 2 ? store.end() : store.append(`s-${election}-${call}`, NO_STREAM, [record()]);
        calls.push(made.then(() => undefined).catch((error: Error) => error.message));
        await nextTurn();
      }
      expect((await Promise.all(calls)).filter(Boolean)).toEqual([]);
    }
    expect(await wholeLog(store)).toHaveLength(300);
  });

  it("resumes the server's subscription after an outage, and ends it on close", async () => {
    const store = await openAt(server.url);
    store.subscribe({ after: LOG_START }).subscribe();
    await waitFor('a subscription', () => server.subscriptions.size);
    await server.stop();
    server.subscriptions.clear();
    await server.resume();
    expect(await waitFor('a new subscription', () => server.subscriptions.size)).toBe(1);
    await store.close();
    await waitFor('its end', () => server.subscriptions.size === 0);
  });

  it('gives up on a silent server, without harm to appends to another', async () => {
    await openAt(server.url);
    const store = await openAt(`${server.url}&defaultDeadline=2000`);
    const healthy = await openAt((await EventStoreDbTestServer.start()).url);
    server.fault = 'silent';
    const attempts = [
      store.append('a', NO_STREAM, [record()]),
      wholeLog(store),
      healthy.append('a', NO_STREAM, [record()]),
    ];
    const unavailable = { reason: { code: 'store_unavailable' } };
    expect(await Promise.allSettled(attempts)).toMatchObject([
      unavailable,
      unavailable,
      { status: 'fulfilled' },
    ]);
  });

  it('opens twice at once on a new database whose commits are slow', async () => {
    server.commitLagMs = 50;
    const stores = await Promise.all([openAt(server.url), openAt(server.url)]);
    const keys = await Promise.all(stores.map(({ keyring }) => keyring.putIfAbsent('k', randomBytes(8))));
    expect(keys[0]).toEqual(keys[1]);
  });

  it('settles an append whose reply was lost by repeating it', async () => {
    const store = await openAt(server.url);
    const records = [record('once')];
    server.fault = 'lose-replies';
    await expect(store.append('a', NO_STREAM, records)).rejects.toMatchObject({ code: 'store_unavailable' });
    server.fault = undefined;
    await store.append('a', NO_STREAM, records);
    expect(texts(await wholeLog(store))).toEqual(['once']);
  });

  it("reads past long runs of system events and other ledgers' events", async () => {
    const [store, neighbour] = [await openAt(server.url), await openAt(`${server.url}&namespace=tfledger_2`)];
    await store.append('a', NO_STREAM, [record('first')]);
    await neighbour.append('a', NO_STREAM, [record('theirs')]);
    await neighbour.keyring.putIfAbsent('k', Buffer.from('theirs'));
    for (let i = 0; i < 1200; i++) server.log.writeSystemEvent();
    await store.append('a', 0, [record('last')]);
    expect(texts(await wholeLog(store))).toEqual(['first', 'last']);
    expect(await store.keyring.names()).toEqual([]);
  });

  it('leaves replaced and destroyed keys for a scavenge to erase', async () => {
    const { keyring } = await openAt(server.url);
    const [destroyed, replaced, kept] = [randomBytes(60), randomBytes(60), randomBytes(60)];
    await keyring.putIfAbsent('a', destroyed);
    await keyring.destroy('a');
    await keyring.putIfAbsent('b', replaced);
    await keyring.replace('b', replaced, kept);
    server.log.scavenge();
    const inLog = (value: Buffer) => server.log.all.some(({ data }) => value.equals(data));
    expect([destroyed, replaced, kept].map(inLog)).toEqual([false, false, true]);
  });

  it('fails verification for an event that another program wrote', async () => {
    const store = await openAt(server.url);
    appendForeignJson('tfledger-log-a', '{}');
    expect((await verifyChain(store, randomBytes(32))).faults).toMatchObject([
      { stream: 'a', type: 'Other' },
    ]);
  });

  it('fails, and does not try for ever, when its streams have expired', async () => {
    const { keyring } = await openAt(server.url);
    await keyring.putIfAbsent('store', Buffer.from('keys'));
    server.log.visible = () => [];
    await expect(openAt(server.url)).rejects.toMatchObject({ code: 'store_damaged' });
    await expect(keyring.putIfAbsent('store', Buffer.from('other'))).rejects.toMatchObject({
      code: 'store_busy',
    });
  });

  it('refuses a format that is too new, naming the server but not its password', async () => {
    appendForeignJson('tfledger-format', '{"format":7}');
    await expect(openAt(server.url.replace('//', '//admin:hunter2@'))).rejects.toMatchObject({
      code: 'store_too_new',
      message: expect.stringMatching(/^EventStoreDB at 127\.0\.0\.1:\d+ has store format 7/),
    });
  });
});
