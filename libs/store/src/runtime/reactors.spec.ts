import { randomBytes, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LedgerError } from '#core';
import { onCleanup, tempDir } from '../../../../test/support/cleanup.js';
import { waitFor } from '../../../../test/support/wait.js';
import { StreamFormats } from '../journal/formats.js';
import { Journal } from '../journal/journal.js';
import { ChainedLog } from '../log/chained-log.js';
import { openEventStore } from '../log/open.js';
import { Reactors } from './reactors.js';

async function newLog(...types: string[]) {
  const store = await openEventStore({ dataDirectory: tempDir('store') });
  onCleanup(() => store.close());
  const formats = new StreamFormats([]);
  const journal = new Journal(new ChainedLog(store, randomBytes(32)), formats, () => new Date(), randomUUID);
  const append = (type: string) => journal.record('things', { actor: 'test' }, { type, data: {} });
  for (const type of types) await append(type);

  async function follow(directory: string, before: (type: string) => void = () => {}) {
    const [seen, errors] = [[] as string[], [] as unknown[]];
    const reactors = new Reactors({ store, formats }, directory, (error) => errors.push(error));
    onCleanup(() => reactors.stop());
    const react = async ({ type }: { type: string }) => {
      before(type);
      seen.push(await Promise.resolve(type));
    };
    await reactors.start({ name: 'test', react });
    return { seen, errors, stop: () => reactors.stop(), catchUp: () => reactors.catchUp('test') };
  }

  async function pass(directory: string) {
    const reactor = await follow(directory);
    await reactor.catchUp();
    await reactor.stop();
    return reactor.seen;
  }
  return { append, follow, pass };
}

describe('a reactor', () => {
  it('gets past events over several pages, then new ones, in order', async () => {
    const past = Array.from({ length: 520 }, (_, index) => `Past${index}`);
    const log = await newLog(...past);
    const reactor = await log.follow(tempDir('data'));
    await log.append('New');
    await reactor.catchUp();
    expect(reactor.seen).toEqual([...past, 'New']);
  });

  it('goes on from its checkpoint', async () => {
    const [log, directory] = [await newLog('A', 'B'), tempDir('data')];
    await log.pass(directory);
    await log.append('C');
    expect(await log.pass(directory)).toEqual(['C']);
  });

  it('starts again when its checkpoint is torn, or is of another store', async () => {
    const [log, directory] = [await newLog('A', 'B'), tempDir('data')];
    await log.pass(directory);
    writeFileSync(join(directory, 'reactors/test.json'), '{"stream":"thi');
    expect(await log.pass(directory)).toEqual(['A', 'B']);
    expect(await (await newLog('X', 'Y', 'Z')).pass(directory)).toEqual(['X', 'Y', 'Z']);
  });

  it('tries a failed event again before any later one, and fails those who wait for it', async () => {
    let broken = true;
    const log = await newLog('A', 'B', 'C');
    const reactor = await log.follow(tempDir('data'), (type) => {
      if (type === 'B' && broken) throw new Error('broken');
    });
    await expect(reactor.catchUp()).rejects.toThrow('broken');
    expect(reactor.seen).toEqual(['A']);
    broken = false;
    await waitFor('the retry', () => reactor.seen.includes('C'));
    expect(reactor.seen).toEqual(['A', 'B', 'C']);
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
