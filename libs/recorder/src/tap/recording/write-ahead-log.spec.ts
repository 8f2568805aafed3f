import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { LedgerError } from '#core';
import type { RecordBatch, RunRecord } from '#recording';
import { WriteAheadLog } from './write-ahead-log.js';

const record = (call: number): RunRecord => ({ type: 'CallSucceeded', call, at: 0 });
const numbers = (batches: RecordBatch[]) => batches.map(({ first, records }) => [first, records.length]);
const unreachable = new LedgerError('unavailable', 'server_unreachable', 'Nobody answers.');

function setUp(blockedBy?: string, firstRecord = 10) {
  const world = { now: 0, fenced: false, failure: undefined as Error | undefined, spoolRemoved: false };
  const [stored, spooled]: [RecordBatch[], RecordBatch[]] = [[], []];
  const log = new WriteAheadLog({
    async send(batch) {
      await setImmediate();
      if (world.failure) throw world.failure;
      stored.push(batch);
      return { nextRecord: batch.first + batch.records.length, fenced: world.fenced, blockedBy };
    },
    spool: { append: (batch) => void spooled.push(batch), remove: () => void (world.spoolRemoved = true) },
    clock: () => new Date(world.now),
    firstRecord,
    heartbeatMs: 5000,
    retryForMs: 60_000,
    warn: () => undefined,
  });
  return { world, stored, spooled, log };
}

describe('the write-ahead log', () => {
  it('commits waiting records and earlier lazy ones in one batch', async () => {
    const { log, stored } = setUp();
    log.note(record(1));
    await Promise.all([log.confirm(record(2)), log.save(record(3)), log.confirm(record(4))]);
    expect(numbers(stored)).toEqual([[10, 4]]);
    expect(await log.close()).toBe(true);
  });

  it('keeps each batch within its bounds', async () => {
    const { log, stored } = setUp();
    for (let call = 0; call < 600; call++) log.note(record(call));
    log.note(record(600), 100e6);
    log.note(record(601));
    await log.close();
    expect(numbers(stored)).toEqual([
      [10, 500],
      [510, 100],
      [610, 1],
      [611, 1],
    ]);
  });

  it('sends an empty batch as a heartbeat', async () => {
    const { log, stored, world } = setUp();
    world.now = 5000;
    while (stored.length === 0) await setImmediate();
    expect(numbers(stored)).toEqual([[10, 0]]);
    await log.close();
  });

  it('holds deferred records for a full batch, another record or the second heartbeat', async () => {
    const { log, stored, world } = setUp();
    const sent = async (count: number) => {
      while (stored.length < count) await sleep(10);
    };
    for (let call = 0; call < 520; call++) log.defer(record(call));
    await sent(1);
    await sleep(600);
    expect(numbers(stored)).toEqual([[10, 500]]);
    log.note(record(520));
    await sent(2);
    log.defer(record(521));
    world.now = 5000;
    await sent(3);
    world.now = 10_000;
    await sent(4);
    expect(numbers(stored).slice(1)).toEqual([
      [510, 21],
      [531, 0],
      [531, 1],
    ]);
    await log.close();
  });

  it('in an outage, lets a result go on from the spool and holds an intent until the server is back', async () => {
    const { log, stored, spooled, world } = setUp();
    world.failure = unreachable;
    let confirmed = false;
    const intent = log.confirm(record(1)).then(() => (confirmed = true));
    await log.save(record(2));
    await log.save(record(3));
    expect(numbers(spooled)).toEqual([
      [10, 2],
      [12, 1],
    ]);
    expect(confirmed).toBe(false);

    world.failure = undefined;
    await intent;
    expect(await log.close()).toBe(true);
    expect(stored.flatMap(({ records }) => records)).toEqual([1, 2, 3].map(record));
    expect(world.spoolRemoved).toBe(true);
  });

  it('gives up after its time, refuses intents and spools the rest without a gap', async () => {
    const { log, spooled, world } = setUp();
    world.failure = unreachable;
    await log.save(record(1));
    world.now = 60_000;
    await expect(log.confirm(record(2))).rejects.toMatchObject({ code: 'recording_failed' });
    await log.save(record(3));
    log.note(record(4));
    expect(await log.close()).toBe(false);
    expect(numbers(spooled)).toEqual([
      [10, 1],
      [11, 1],
      [12, 1],
      [13, 1],
    ]);
    expect(world.spoolRemoved).toBe(false);
  });

  it('does not retry what the server has refused', async () => {
    const { log, world } = setUp();
    world.failure = new LedgerError('unauthenticated', 'bad_token', 'No.');
    await expect(log.confirm(record(1))).rejects.toMatchObject({ code: 'recording_failed' });
    expect(await log.close()).toBe(false);
  });

  it('refuses to go on while another run needs recovery', async () => {
    const { log } = setUp('other-run');
    await expect(log.confirm({ type: 'ApplyStarted', at: 0 })).rejects.toThrow(/other-run.*twice/);
    expect(await log.close()).toBe(true);
  });

  it.each([
    ['records', 999_999, 0],
    ['bytes', 10, 1024 ** 3],
  ])('past its bound in %s, refuses intents and still delivers results', async (_bound, first, bytes) => {
    const { log, stored } = setUp(undefined, first);
    await log.confirm(record(1), bytes);
    await expect(log.confirm(record(2), 1)).rejects.toMatchObject({ code: 'run_too_large' });
    await log.save(record(3));
    expect(await log.close()).toBe(true);
    expect(stored.flatMap(({ records }) => records)).toEqual([1, 2, 3].map(record));
  });

  it('once fenced off, refuses intents and still delivers results', async () => {
    const { log, stored, world } = setUp();
    world.fenced = true;
    await expect(log.confirm(record(1))).rejects.toMatchObject({ code: 'run_fenced' });
    await log.save(record(2));
    expect(numbers(stored)).toEqual([
      [10, 1],
      [11, 1],
    ]);
    expect(await log.close()).toBe(true);
  });
});
