import { createHash, randomBytes, randomUUID } from 'node:crypto';
import fc from 'fast-check';
import type { Part } from '#terraform';
import { onCleanup, tempDir } from '../../../../../test/support/cleanup.js';
import { ChainedLog } from '../../log/chained-log.js';
import { openEventStore } from '../../log/open.js';
import type { EventStore, StoredRecord } from '../../log/port.js';
import { scanLog } from '../../log/scan.js';
import { Keyring } from '../keyring.js';
import { PackStore } from '../pack-store.js';
import { Vaults, type Vault } from '../vault.js';
import { MAX_SHARED_BLOCKS } from './part-index.js';

const masterKey = randomBytes(32);
const DAMAGED = { code: 'payload_damaged' };
let store: EventStore;
/** What a read of the stream of parts gives in place of a record. */
let fault: (record: StoredRecord) => StoredRecord[];

beforeEach(async () => {
  store = await openEventStore({ dataDirectory: tempDir() });
  onCleanup(() => store.close());
  fault = (record) => [record];
  const read = store.readStream.bind(store);
  store.readStream = async (stream, range) =>
    (await read(stream, range)).flatMap((record) => (stream.endsWith('-parts') ? fault(record) : record));
});

/** As a server that has just started. */
async function coldVault(id = 'key'): Promise<Vault> {
  const keyring = await Keyring.open(store, () => masterKey);
  const packs = new PackStore(new ChainedLog(store, keyring.chainKey), randomUUID);
  return new Vaults(keyring, packs).forWriting(id);
}

/** Incompressible bytes that depend only on the seed. */
const part = (seed: unknown, outputLength = 1000): Part => ({
  bytes: createHash('shake128', { outputLength }).update(String(seed)).digest(),
});
const many = Array.from({ length: 300 }, (_, seed) => part(seed));
const joined = (parts: Part[]) => Buffer.concat(parts.map(({ bytes }) => bytes));
const put = async (vault: Vault, parts: Part[]) => (await vault.putShared(parts, 0))!;

async function growthBy(write: () => Promise<unknown>): Promise<number> {
  const size = async () => {
    let bytes = 0;
    for await (const { data } of scanLog(store)) bytes += data.length;
    return bytes;
  };
  const before = await size();
  await write();
  return (await size()) - before;
}

describe('shared payloads', () => {
  it('come back byte for byte, whichever of two servers wrote them at once', async () => {
    const anyPart = fc
      .tuple(fc.nat(8), fc.constantFrom(0, 1, 100, 32 * 1024, 32 * 1024 + 1, 300_000), fc.nat(5))
      .map(([seed, size, kind]) => ({ ...part(seed, size), literal: kind === 0 }));
    await fc.assert(
      fc.asyncProperty(fc.array(fc.array(anyPart, { maxLength: 20 }), { maxLength: 5 }), async (payloads) => {
        const id = randomUUID();
        const servers = [await coldVault(id), await coldVault(id)];
        const refs = await Promise.all(payloads.map((parts, index) => put(servers[index % 2]!, parts)));
        const reader = await coldVault(id);
        for (const [index, ref] of refs.entries())
          expect((await reader.get(ref)).equals(joined(payloads[index]!))).toBe(true);
      }),
      { seed: 17, numRuns: 40 },
    );
  });

  it('cost what is new in them, on any server', async () => {
    const [first, second] = [await coldVault(), await coldVault()];
    await put(second, [part('early')]);
    await put(first, many);
    for (const vault of [first, second, await coldVault()])
      expect(await growthBy(() => put(vault, many))).toBeLessThan(100);
    expect(await growthBy(() => put(second, many.with(7, part('new'))))).toBeLessThan(1200);
  });

  it('share only the newest blocks, and older payloads still open', async () => {
    const vault = await coldVault();
    const old = await put(vault, [part('old')]);
    for (let block = 0; block < MAX_SHARED_BLOCKS; block++) await put(vault, [part(block, 10)]);
    expect(await growthBy(() => put(vault, [part('old')]))).toBeGreaterThan(1000);
    expect(await growthBy(() => put(vault, [part('old')]))).toBeLessThan(100);
    expect(await (await coldVault()).get(old)).toEqual(part('old').bytes);
  });

  it('store nothing past their bounds', async () => {
    const vault = await coldVault();
    expect(await vault.putShared(many, 16 * 1024 * 1024 + 1)).toBeUndefined();
    expect(await vault.putShared(Array(200_001).fill(part(1, 1)), 200_001)).toBeUndefined();
  });

  it.each<[string, typeof fault]>([
    ['changed', (record) => [{ ...record, data: Buffer.from(record.data).fill(0, 50, 60) }]],
    ['missing', () => []],
  ])('fail when a block is %s, and later ones do without it', async (_how, damage) => {
    const writer = await coldVault();
    await put(writer, many);
    const ref = await put(writer, many);
    fault = (record) => (record.revision === 0 ? damage(record) : [record]);
    await expect((await coldVault()).get(ref)).rejects.toMatchObject(DAMAGED);
    for (const vault of [writer, await coldVault()]) {
      const later = await put(vault, many);
      expect((await (await coldVault()).get(later)).equals(joined(many))).toBe(true);
    }
  });

  it('fail when a block has taken the place of another', async () => {
    const vault = await coldVault();
    const ref = await put(vault, [part(1)]);
    await put(vault, [part(2)]);
    const [other] = await store.readStream('payload-key-parts', { direction: 'backwards', limit: 1 });
    fault = (record) => [{ ...record, data: other!.data }];
    await expect((await coldVault()).get(ref)).rejects.toMatchObject(DAMAGED);
  });
});
