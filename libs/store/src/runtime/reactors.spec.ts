import { randomBytes, randomUUID } from 'node:crypto';
import { LedgerError } from '#core';
import { onCleanup, tempDir } from '../../../../test/support/cleanup.js';
import { waitFor } from '../../../../test/support/wait.js';
import { Ledger } from '../ledger.js';
import { DEFAULT_LIMITS } from '../limits.js';
import { openEventStore } from '../log/open.js';
import { partitionsNamed } from './partitions.js';
import type { Reactor } from './reactors.js';
import { ReadModels } from './read-models.js';

const masterKey = randomBytes(32);

async function newLog(...types: string[]) {
  const store = await openEventStore({ dataDirectory: tempDir('store') });
  onCleanup(() => store.close());
  const options = { formats: [], limits: DEFAULT_LIMITS, clock: () => new Date(), newId: randomUUID };
  const ledger = await Ledger.open({ store, masterKey: () => masterKey, ...options });
  const append = (type: string, state = 'app', stream = `things-${state}`) =>
    ledger.journal.record(stream, { actor: 'test', state }, { type, data: {} });
  for (const type of types) await append(type);

  async function follow(
    directory: string,
    before: (type: string) => void = () => {},
    more: Partial<Reactor> = {},
  ) {
    const [seen, errors] = [[] as string[], [] as unknown[]];
    const models = await ReadModels.open(ledger, {
      projections: [],
      directory,
      onError: (error) => errors.push(error),
    });
    onCleanup(() => models.close());
    const react = async ({ type }: { type: string }) => {
      before(type);
      seen.push(await Promise.resolve(type));
    };
    await models.follow([{ name: 'test', wants: () => true, react, ...more }]);
    const catchUp = (state = 'app') =>
      models.read((view) => view.require(partitionsNamed(state), { reactors: ['test'] }));
    return { seen, errors, models, catchUp };
  }

  async function pass(directory: string, more?: Partial<Reactor>) {
    const reactor = await follow(directory, undefined, more);
    await reactor.catchUp();
    await reactor.models.close();
    return reactor.seen;
  }
  return { ledger, append, follow, pass };
}

describe('a reactor', () => {
  it("gets a state's past events over several pages, then new ones, in order across its streams", async () => {
    const past = Array.from({ length: 1100 }, (_, index) => `Past${index}`);
    const log = await newLog();
    for (const [index, type] of past.entries()) await log.append(type, 'app', `things-${index % 7 === 0}`);
    const reactor = await log.follow(tempDir('data'));
    await log.append('New');
    await reactor.catchUp();
    expect(reactor.seen).toEqual([...past, 'New']);
  });

  it('gets only what it wants, and has the store read only where that is', async () => {
    const [log, directory] = [await newLog(), tempDir('data')];
    for (let index = 0; index < 250; index++) await log.append('Routine', 'app', `routine-${index % 2}`);
    for (const type of ['Routine', 'Wanted', 'Routine']) await log.append(type);
    await log.append('Routine', 'app', 'routine-0');
    const models = await ReadModels.open(log.ledger, { projections: [], directory, onError: () => {} });
    await models.read((view) => view.require(partitionsNamed('app')));
    await models.close();

    const reads = jest.spyOn(log.ledger.store, 'readStream');
    expect(await log.pass(directory, { wants: (type) => type === 'Wanted' })).toEqual(['Wanted']);
    // Opening the read models also looks up the last event that they know.
    expect(reads.mock.calls.map(([stream]) => stream)).toEqual(['routine-0', 'things-app']);
    await log.append('Later');
    expect(await log.pass(directory)).toEqual(['Later']);
  });

  it('goes on from its checkpoint', async () => {
    const [log, directory] = [await newLog('A', 'B'), tempDir('data')];
    await log.pass(directory);
    await log.append('C');
    expect(await log.pass(directory)).toEqual(['C']);
  });

  it('starts again when its checkpoint is of another store', async () => {
    const [log, directory] = [await newLog('A', 'B'), tempDir('data')];
    await log.pass(directory);
    expect(await (await newLog('X', 'Y', 'Z')).pass(directory)).toEqual(['X', 'Y', 'Z']);
  });

  it('begins where another server has got to', async () => {
    const log = await newLog('A', 'B', 'C');
    expect(await log.pass(tempDir('data'), { doneUpTo: () => Promise.resolve(2) })).toEqual(['C']);
  });

  it('tries an event again after an outage, before any later one, and fails those who wait for it', async () => {
    let broken = true;
    const log = await newLog('A', 'B', 'C');
    const reactor = await log.follow(tempDir('data'), (type) => {
      if (type === 'B' && broken) throw new LedgerError('unavailable', 'store_unavailable', 'broken');
    });
    await expect(reactor.catchUp()).rejects.toThrow('broken');
    await waitFor('a round to fail', () => reactor.errors.length > 0);
    expect(reactor.seen).toEqual(['A']);
    broken = false;
    await waitFor('the retry', () => reactor.seen.includes('C'));
    expect(reactor.seen).toEqual(['A', 'B', 'C']);
  });

  it('sets aside only the state in which it throws, until that is tried again', async () => {
    let broken = true;
    const log = await newLog('A', 'B', 'C');
    await log.append('Elsewhere', 'other');
    const reactor = await log.follow(tempDir('data'), (type) => {
      if (type === 'B' && broken) throw new Error('broken');
    });
    await expect(reactor.catchUp()).rejects.toMatchObject({ code: 'state_set_aside' });
    await reactor.catchUp('other');
    broken = false;
    await reactor.models.rebuild('app');
    expect(reactor.seen).toEqual(['A', 'Elsewhere', 'B', 'C']);
  });

  it('reports a damaged event and passes it', async () => {
    const log = await newLog('A', 'B');
    const reactor = await log.follow(tempDir('data'), (type) => {
      if (type === 'A') throw new LedgerError('internal', 'payload_damaged', 'Damaged.');
    });
    await reactor.catchUp();
    expect(reactor).toMatchObject({ seen: ['B'], errors: [{ code: 'payload_damaged' }] });
  });
});
