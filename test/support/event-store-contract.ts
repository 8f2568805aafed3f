import { randomBytes, randomUUID } from 'node:crypto';
import { firstValueFrom, lastValueFrom, share, take, tap, toArray } from 'rxjs';
import { NO_STREAM, openEventStore, scanLog, verifyChain, type EventStore, type StoredRecord } from '#store';
import { EMPTY_TIP } from '../../libs/store/src/log/chain.js';
import { ChainedLog } from '../../libs/store/src/log/chained-log.js';
import {
  LOG_START,
  MAX_APPEND_BYTES,
  type NewRecord,
  type StreamRange,
} from '../../libs/store/src/log/port.js';
import { onCleanup } from './cleanup.js';
import { waitFor } from './wait.js';

export function record(data: string | Buffer = 'data', type = 'Tested'): NewRecord {
  return { id: randomUUID(), type, data: Buffer.from(data), hash: randomBytes(32) };
}

export async function wholeLog(store: EventStore): Promise<StoredRecord[]> {
  const records = [];
  for await (const stored of scanLog(store)) records.push(stored);
  return records;
}

export const texts = (records: readonly NewRecord[]) => records.map(({ data }) => data.toString());

/** Opens a store that closes when the test ends. */
export async function openAt(url: string): Promise<EventStore> {
  const store = await openEventStore({ dataDirectory: '', url });
  onCleanup(() => store.close());
  return store;
}

const FORWARDS = { direction: 'forwards', limit: 1000 } as const;

/** What every adapter must do. `emptyStore` makes a store and returns a way to connect to it. */
export function describeEventStore(name: string, emptyStore: () => Promise<() => Promise<EventStore>>) {
  describe(`the event store contract on ${name}`, () => {
    // Two connections stand for two servers.
    let store: EventStore;
    let other: EventStore;

    beforeEach(async () => {
      const connect = await emptyStore();
      [store, other] = await Promise.all([connect(), connect()]);
    });
    afterEach(() => Promise.all([store.close(), other.close()]));

    it('starts empty', async () => {
      expect(await store.readStream('a', FORWARDS)).toEqual([]);
      expect(await store.readStream('a', { direction: 'backwards', limit: 1 })).toEqual([]);
      expect(await wholeLog(store)).toEqual([]);
      expect(await store.keyring.names()).toEqual([]);
    });

    it('scans to where the log ended when the scan began, however it grows', async () => {
      const page = () => Array.from({ length: 300 }, () => record());
      for (let from = 0; from < 1200; from += 300) await store.append('a', from - 1, page());
      let scanned = 0;
      for await (const { revision } of scanLog(store)) {
        scanned++;
        if (revision % 200 === 0 && scanned < 3000) await other.append(`late-${revision}`, NO_STREAM, page());
      }
      expect(scanned).toBe(1200);
    });

    it('returns records exactly as appended', async () => {
      const stream = `state-prod/é "x" '; -- %_*😀`;
      const records = [record(randomBytes(3000), 'One'), record('', 'Two')];
      await store.append(stream, NO_STREAM, records);
      const stored = await other.readStream(stream, FORWARDS);
      expect(stored).toEqual(
        records.map((r, revision) => ({ ...r, stream, revision, position: expect.anything() })),
      );
      expect(await wholeLog(other)).toEqual(stored);
      expect(await other.readStream(stream.toUpperCase(), FORWARDS)).toEqual([]);
    });

    it('reads any range of a stream in either direction', async () => {
      await store.append(
        'a',
        NO_STREAM,
        [...'01234'].map((text) => record(text)),
      );
      const ranges: [StreamRange, string][] = [
        [{ direction: 'forwards', limit: 2 }, '01'],
        [{ direction: 'forwards', from: 3, limit: 9 }, '34'],
        [{ direction: 'forwards', from: 5, limit: 9 }, ''],
        [{ direction: 'backwards', limit: 2 }, '43'],
        [{ direction: 'backwards', from: 1, limit: 9 }, '10'],
        [{ direction: 'backwards', from: 0, limit: 9 }, '0'],
        [{ direction: 'backwards', from: -1, limit: 9 }, ''],
        [{ direction: 'backwards', from: 99, limit: 1 }, '4'],
        [{ direction: 'forwards', limit: 0 }, ''],
      ];
      for (const [range, expected] of ranges) {
        expect([range, texts(await store.readStream('a', range)).join('')]).toEqual([range, expected]);
      }
    });

    it('refuses an append at any other revision and writes none of it', async () => {
      await store.append('a', NO_STREAM, [record('0'), record('1')]);
      for (const [stream, revision] of [
        ['a', NO_STREAM],
        ['a', 0],
        ['a', 2],
        ['new', 0],
      ] as const) {
        await expect(other.append(stream, revision, [record(), record()])).rejects.toMatchObject({
          kind: 'conflict',
          code: 'wrong_revision',
        });
      }
      expect(texts(await wholeLog(store))).toEqual(['0', '1']);
    });

    it('accepts a repeated append without writing, even after later ones', async () => {
      const first = [record('0'), record('1')];
      await Promise.all([store.append('a', NO_STREAM, first), other.append('a', NO_STREAM, first)]);
      await store.append('a', 1, [record('2')]);
      await other.append('a', NO_STREAM, first);
      await expect(store.append('a', NO_STREAM, [first[0]!, record()])).rejects.toMatchObject({
        code: 'wrong_revision',
      });
      expect(texts(await wholeLog(store))).toEqual(['0', '1', '2']);
    });

    it('takes an append of the largest size and refuses one byte more', async () => {
      const half = () => record(randomBytes(MAX_APPEND_BYTES / 2));
      await store.append('a', NO_STREAM, [half(), half()]);
      await expect(store.append('a', 1, [half(), half(), record('x')])).rejects.toMatchObject({
        code: 'append_too_large',
      });
      expect(await wholeLog(store)).toHaveLength(2);
    });

    it('lets exactly one of many racing appends win', async () => {
      const results = await Promise.allSettled(
        Array.from({ length: 20 }, (_, i) => (i % 2 ? store : other).append('a', NO_STREAM, [record()])),
      );
      const codes = results.map((result) => (result.status === 'rejected' ? result.reason.code : 'won'));
      expect(codes.sort()).toEqual(['won', ...Array(19).fill('wrong_revision')]);
      expect(await wholeLog(store)).toHaveLength(1);
    });

    it.each([
      [false, 'aPbQR'],
      [true, 'ab'],
    ])('pages through the log in commit order (skipPayloads: %s)', async (skipPayloads, expected) => {
      for (const text of 'aPbQR') {
        await store.append(text < 'a' ? `payload-${text}` : text, NO_STREAM, [record(text)]);
        await store.keyring.putIfAbsent(text, Buffer.from('key'));
      }
      let seen = '';
      let page = { next: LOG_START, atEnd: false, records: [] as StoredRecord[] };
      while (!page.atEnd) {
        page = await other.readAll({ after: page.next, limit: 1, skipPayloads });
        expect(page.records.length).toBeLessThanOrEqual(1);
        seen += texts(page.records).join('');
      }
      expect(seen).toBe(expected);
      expect(await other.readAll({ after: page.next, limit: 9 })).toMatchObject({ records: [], atEnd: true });
    });

    it('leaves out the types that a reader skips, and moves past them', async () => {
      const records = [...'aBcDE'].map((text) => ({ ...record(text), type: text }));
      await store.append('a', NO_STREAM, records);
      const filter = { after: LOG_START, skipTypes: ['B', 'D', 'E'] };
      const page = await other.readAll({ ...filter, limit: 9 });
      expect(texts(page.records)).toEqual(['a', 'c']);
      expect(await other.readAll({ after: page.next, limit: 9 })).toMatchObject({ records: [], atEnd: true });
      expect(await firstValueFrom(store.subscribe(filter).pipe(take(2), toArray()))).toEqual(page.records);
    });

    it('ends a page of large records before its limit', async () => {
      for (let i = 0; i < 12; i++)
        await store.append('payload-a', i - 1, [record(randomBytes(MAX_APPEND_BYTES))]);
      const page = await store.readAll({ after: LOG_START, limit: 500 });
      expect(page.records.length).toBeLessThan(12);
      expect(page.atEnd).toBe(false);
      expect((await wholeLog(store)).map(({ revision }) => revision)).toEqual([...Array(12).keys()]);
    });

    it('gives a subscriber old records, then those of racing writers, each once and in order', async () => {
      await store.append('before', NO_STREAM, [record('seen'), record('old')]);
      const [seen] = await wholeLog(store);
      const received = firstValueFrom(
        store.subscribe({ after: seen!.position, skipPayloads: true }).pipe(take(61), toArray()),
      );
      await other.append('payload-a', NO_STREAM, [record()]);
      await Promise.all(
        [store, other, store, other, store, other].map(async (writer, index) => {
          for (let i = 0; i < 10; i++) await writer.append(`writer-${index}`, i - 1, [record()]);
        }),
      );
      const log = (await wholeLog(store)).filter(({ stream }) => stream !== 'payload-a');
      expect(await received).toEqual(log.slice(1));
    });

    it('reads nothing for a subscriber that rests, and then all that it missed', async () => {
      let wake!: () => void;
      const rested = new Promise<void>((resolve) => (wake = resolve));
      await store.append('a', NO_STREAM, [record()]);
      const records = store.subscribe({ after: LOG_START, rest: () => rested }).pipe(take(3), share());
      const seen = jest.fn();
      const delivered = lastValueFrom(records.pipe(tap(seen), toArray()));
      await firstValueFrom(records);
      await store.append('a', 0, [record(), record()]);
      await lastValueFrom(store.subscribe({ after: LOG_START }).pipe(take(3)));
      expect(seen).toHaveBeenCalledTimes(1);
      wake();
      expect(await delivered).toEqual(await wholeLog(store));
    });

    it('ends subscriptions and refuses work once closed', async () => {
      const received = lastValueFrom(store.subscribe({ after: LOG_START }).pipe(toArray()));
      await store.close();
      expect(await received).toEqual([]);
      await expect(store.append('a', NO_STREAM, [record()])).rejects.toMatchObject({
        code: 'store_unavailable',
      });
    });

    it('keeps a chain that verifies', async () => {
      const key = randomBytes(32);
      const log = new ChainedLog(store, key);
      await log.append('a', EMPTY_TIP, [record(), record()]);
      await log.append('payload-a', EMPTY_TIP, [record()]);
      await log.append('a', await log.tip('a'), [record()]);
      expect(await verifyChain(other, key)).toMatchObject({ events: 4, streams: 2, faults: [] });
    });

    it('gives racing creators of a key the same value', async () => {
      const values = await Promise.all(
        [store, other, store, other].map(({ keyring }) => keyring.putIfAbsent('state/a b', randomBytes(60))),
      );
      expect(values).toEqual(Array(4).fill(await store.keyring.get('state/a b')));
      expect(await other.keyring.names()).toEqual(['state/a b']);
    });

    it('replaces a key only from the value it holds', async () => {
      const [one, two, three] = [randomBytes(8), randomBytes(8), randomBytes(8)];
      expect(await store.keyring.replace('k', one, two)).toBe(false);
      await store.keyring.putIfAbsent('k', one);
      const won = await Promise.all([
        store.keyring.replace('k', one, two),
        other.keyring.replace('k', one, three),
      ]);
      expect([...won].sort()).toEqual([false, true]);
      expect(await other.keyring.get('k')).toEqual(won[0] ? two : three);
    });

    it('destroys a key and frees its name', async () => {
      await store.keyring.putIfAbsent('kept', Buffer.from('1'));
      await store.keyring.putIfAbsent('k', Buffer.from('2'));
      await store.keyring.destroy('k');
      await store.keyring.destroy('never made');
      expect(await other.keyring.get('k')).toBeUndefined();
      expect(await other.keyring.names()).toEqual(['kept']);
      expect(await other.keyring.putIfAbsent('k', Buffer.from('3'))).toEqual(Buffer.from('3'));
    });
  });
}

/** What an adapter for a separate server must also do. */
export async function expectToOutlastOutage(
  url: string,
  server: { stop(): Promise<void>; resume(): Promise<void> },
) {
  const [store, other] = await Promise.all([openAt(url), openAt(url)]);
  const received: StoredRecord[] = [];
  other.subscribe({ after: LOG_START }).subscribe((stored) => received.push(stored));
  await store.append('a', NO_STREAM, [record('before')]);
  await waitFor('the first record', () => received.length > 0);

  await server.stop();
  const during = [record('during')];
  const attempts = [
    store.append('a', 0, during),
    store.readStream('a', FORWARDS),
    wholeLog(other),
    store.keyring.get('k'),
    openAt(url),
  ];
  expect(await Promise.allSettled(attempts)).toMatchObject(
    Array(5).fill({ reason: { code: 'store_unavailable' } }),
  );

  await server.resume();
  await waitFor('an append to succeed', () =>
    store.append('a', 0, during).then(
      () => true,
      () => false,
    ),
  );
  await store.append('a', 1, [record('after')]);
  await waitFor('the later records', () => received.length >= 3);
  expect(texts(received)).toEqual(['before', 'during', 'after']);
}
