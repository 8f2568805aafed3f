import { createHash, randomBytes, randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { onCleanup, tempDir } from '../../../../../test/support/cleanup.js';
import { ChainedLog } from '../../log/chained-log.js';
import { openEventStore } from '../../log/open.js';
import type { EventStore } from '../../log/port.js';
import { scanLog } from '../../log/scan.js';
import { PACK_BYTES } from '../compression.js';
import { Keyring } from '../keyring.js';
import { PackStore } from '../pack-store.js';
import { Vaults } from '../vault.js';
import { MAX_SPARSE_PACKS } from './compaction.js';
import { hashed, MAX_MANIFEST_DEPTH, SLICE_BYTES, type Document } from './document.js';
import { readDocument } from './read-document.js';
import type { Match } from './sharing.js';
import { writeDocument } from './write-document.js';

const masterKey = randomBytes(32);
let store: EventStore;

beforeEach(async () => {
  store = await openEventStore({ dataDirectory: tempDir() });
  onCleanup(() => store.close());
});

async function coldVault(id = 'key') {
  const keyring = await Keyring.open(store, () => masterKey);
  return new Vaults(keyring, new PackStore(new ChainedLog(store, keyring.chainKey), randomUUID)).forWriting(
    id,
  );
}

/** Incompressible bytes that depend only on the seed. */
function block(seed: unknown, outputLength: number): Buffer {
  return createHash('shake128', { outputLength }).update(String(seed)).digest();
}

function offsetsOf(blocks: Buffer[]): Map<Buffer, number> {
  let offset = 0;
  return new Map(blocks.map((part) => [part, (offset += part.length) - part.length]));
}

/** Writes each list of blocks as the child of the one before, matching the blocks that they share. */
async function writeHistory(history: Buffer[][], id?: string): Promise<Document[]> {
  const vault = await coldVault(id);
  const documents: Document[] = [];
  for (const [index, blocks] of history.entries()) {
    const earlier = offsetsOf(history[index - 1] ?? []);
    const matches = [...offsetsOf(blocks)].flatMap(([part, to]): Match[] =>
      earlier.has(part) ? [{ from: earlier.get(part)!, to, length: part.length }] : [],
    );
    const parent = documents.at(-1);
    documents.push(
      await writeDocument(
        vault,
        await hashed(Buffer.concat(blocks)),
        parent && { document: parent, matches },
      ),
    );
  }
  return documents;
}

async function storedBytes(): Promise<number> {
  let bytes = 0;
  for await (const record of scanLog(store)) bytes += record.data.length;
  return bytes;
}

describe('documents', () => {
  it('returns every version byte for byte, cold or from its parent', async () => {
    const pool = [0, 1, 10, 63, 64, 65, 500, 700, 5000, PACK_BYTES + 7].map((size, seed) =>
      block(seed, size),
    );
    pool.push(Buffer.alloc(300, 'a'), Buffer.alloc(301, 'a'));
    const histories = fc.array(fc.shuffledSubarray(pool), { minLength: 1, maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(histories, async (history) => {
        const id = randomUUID();
        const documents = await writeHistory(history, id);
        const vault = await coldVault(id);
        for (const [index, { ref }] of documents.entries()) {
          const expected = Buffer.concat(history[index]!);
          expect((await readDocument(vault, ref)).bytes.equals(expected)).toBe(true);
          expect((await readDocument(vault, ref, documents[index - 1])).bytes.equals(expected)).toBe(true);
        }
      }),
      { seed: 7, numRuns: 40 },
    );
  });

  it('copies a range of several slices from its parent', async () => {
    const [long, short] = [block('long', 2 * SLICE_BYTES + 5), block('short', 100)];
    const [parent, child] = await writeHistory([[long], [short, long]]);
    const { bytes } = await readDocument(await coldVault(), child!.ref, parent);
    expect(bytes.equals(Buffer.concat([short, long]))).toBe(true);
  });

  it('stores little more than what changed', async () => {
    const first = Array.from({ length: 1000 }, (_, index) => block(index, 1000));
    await writeHistory([first], 'alone');
    const once = await storedBytes();
    await writeHistory([first, first.with(500, block('new', 1000))], 'changed');
    expect((await storedBytes()) - 2 * once).toBeLessThan(1300);
  });

  it('touches a bounded number of packs however long the history', async () => {
    const history = [Array.from({ length: 600 }, (_, index) => block(index, 1000))];
    for (let version = 1; version < 400; version++) {
      history.push(history.at(-1)!.with((version * 37) % 600, block(`v${version}`, 1000)));
    }
    const documents = await writeHistory(history);
    const fullPacks = Math.ceil(600_000 / (PACK_BYTES / 2));
    for (const { table, depth } of documents) {
      expect(new Set(table.pieces.map(({ pack }) => pack)).size).toBeLessThanOrEqual(
        fullPacks + MAX_SPARSE_PACKS + 1,
      );
      expect(depth).toBeLessThan(MAX_MANIFEST_DEPTH);
    }
    const last = await readDocument(await coldVault(), documents.at(-1)!.ref);
    expect(last.bytes.equals(Buffer.concat(history.at(-1)!))).toBe(true);
  });
});

describe('vaults', () => {
  it.each([0, 1024, 1025, 3 * PACK_BYTES + 1])('returns a payload of %d bytes', async (size) => {
    const bytes = block('payload', size);
    const ref = await (await coldVault()).put(bytes);
    expect((await (await coldVault()).get(ref)).equals(bytes)).toBe(true);
  });

  it("keeps one state's payloads and fingerprints apart from another's", async () => {
    const [one, other] = [await coldVault('one'), await coldVault('other')];
    expect(() => other.open(one.seal(Buffer.from('secret')))).toThrow(
      expect.objectContaining({ code: 'payload_damaged' }),
    );
    expect(one.fingerprint('value')).not.toBe(other.fingerprint('value'));
    expect(one.fingerprint('value')).toBe((await coldVault('one')).fingerprint('value'));
  });

  it('refuses another master key, and makes no keyring over existing events', async () => {
    await (await coldVault()).putPacked(Buffer.from('x'));
    await expect(Keyring.open(store, () => randomBytes(32))).rejects.toMatchObject({
      code: 'wrong_master_key',
    });
    await store.keyring.destroy('store');
    await expect(Keyring.open(store, () => masterKey)).rejects.toMatchObject({ code: 'keyring_missing' });
  });
});
