// What the store promises about its own files: nothing lost, nothing in clear, nothing changed unnoticed.
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync, constants, inflateRawSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { Ledger, lockInfo, stateFixture, stateOf, tempFile, waitFor } from '../support/index.js';

const LOG_FILE = 'ledger.sqlite';

/** Version `serial` of a state of 200 objects, one of which changes each time. */
function numberedState(serial: number): string {
  const thing = (n: number) => [`t${n}`, { id: `id-${n}`, size: n === serial % 200 ? serial : 0 }];
  return stateOf(serial, Object.fromEntries(Array.from({ length: 200 }, (_, n) => thing(n))));
}

function dataFiles(ledger: Ledger): string[] {
  const paths = readdirSync(ledger.dataDir, { recursive: true, encoding: 'utf8' });
  return paths.map((path) => join(ledger.dataDir, path)).filter((path) => statSync(path).isFile());
}

describe('a server killed during writes', () => {
  it('loses no version that it acknowledged', async () => {
    const ledger = await Ledger.start();
    const acknowledged = { a: 0, b: 0, c: 0 };
    const states = Object.keys(acknowledged) as (keyof typeof acknowledged)[];
    // After a restart each writer repeats its unanswered write, as an engine would.
    const writeUntilKilled = async (state: keyof typeof acknowledged) => {
      for (;;) {
        const body = numberedState(acknowledged[state] + 1);
        const response = await ledger.fetch(`/state/${state}`, { body }).catch(() => undefined);
        if (!response) return;
        expect(response.status).toBe(200);
        acknowledged[state] += 1;
      }
    };

    for (const writesBeforeKill of [1, 4, 9, 16]) {
      const goal = acknowledged.a + writesBeforeKill;
      const killing = waitFor('some writes', () => acknowledged.a >= goal).then(() => ledger.kill('SIGKILL'));
      await Promise.all([killing, ...states.map(writeUntilKilled)]);
      await ledger.restart();
    }

    for (const state of states) {
      for (let version = 1; version <= acknowledged[state]; version++) {
        const stored = await ledger.download(`/api/v1/states/${state}/raw?at=${version}`);
        expect(String(stored)).toBe(numberedState(version));
      }
    }
    await ledger.cli.run(['verify']);
  });

  it('still holds its locks afterwards', async () => {
    const ledger = await Ledger.start();
    const lock = lockInfo();
    await ledger.download('/state/a', { method: 'LOCK', body: lock });
    await ledger.restart();
    const refusal = await ledger.fetch('/state/a', { method: 'LOCK', body: lockInfo() });
    expect(await refusal.json()).toMatchObject({ ID: lock.ID });
  });
});

describe('the read models', () => {
  it('give the same answers after `rebuild`, and after their file is deleted', async () => {
    const ledger = await Ledger.start();
    const cli = ledger.cli.with({ env: { TFLEDGER_STATE: 'a' } });
    const things = [
      { a: { id: 'id-a', size: 1 } },
      { a: { id: 'id-a', size: 2 }, b: { id: 'id-b' } },
      { c: { id: 'id-a', size: 2 } },
    ];
    for (const [n, thing] of things.entries()) await ledger.writeState('a', stateOf(n + 1, thing));
    await ledger.writeState('rich', stateFixture('terraform-1.15-rich-tainted-deposed'));
    const queries = [
      'states',
      'versions',
      'resources --at 2',
      'resources --state rich',
      'show test_thing.c',
      'diff 1 3',
      'blame test_thing.c',
      'search id-b',
      'log',
    ];
    const answers = () => Promise.all(queries.map((query) => cli.json(query.split(' '))));
    const before = await answers();
    expect(before).not.toContainEqual([]);

    await cli.run(['rebuild']);
    expect(await answers()).toEqual(before);

    await ledger.kill();
    const disposable = dataFiles(ledger).filter((file) => !file.includes(LOG_FILE));
    expect(disposable).not.toEqual([]);
    for (const file of disposable) rmSync(file);
    await ledger.restart();
    expect(await answers()).toEqual(before);
  });
});

describe('the data directory', () => {
  /** Raw, hex, and base64 at each of the three alignments that it could have inside a longer text. */
  function spellings(canary: string): string[] {
    const bytes = Buffer.from(canary);
    const hex = bytes.toString('hex');
    const shifted = [0, 1, 2].map((start) => bytes.subarray(start, start + 18));
    const base64 = shifted.flatMap((part) => [part.toString('base64'), part.toString('base64url')]);
    return [canary, hex, hex.toUpperCase(), ...base64];
  }

  /** Whatever deflate (so also gzip and zlib) or brotli can make of the bytes, behind a header of any short length. */
  function* decompressed(bytes: Buffer): Generator<Buffer> {
    const decoders = [
      (part: Buffer) => inflateRawSync(part, { finishFlush: constants.Z_SYNC_FLUSH }),
      (part: Buffer) => brotliDecompressSync(part, { finishFlush: constants.BROTLI_OPERATION_FLUSH }),
    ];
    for (let start = 0; start < Math.min(64, bytes.length); start++) {
      for (const decode of decoders) {
        try {
          yield decode(bytes.subarray(start));
        } catch {
          // Not compressed that way.
        }
      }
    }
  }

  function blobsIn(file: string): Buffer[] {
    const database = new Database(file, { readonly: true });
    const tables = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    const cells = tables.flatMap((table) => database.prepare(`SELECT * FROM "${table}"`).raw().all().flat());
    database.close();
    return cells.filter((cell) => Buffer.isBuffer(cell));
  }

  function canariesIn(ledger: Ledger, canaries: Record<string, string>): string[] {
    const files = dataFiles(ledger);
    const raw = files.map((file) => readFileSync(file));
    const databases = files.filter((_, n) => raw[n]!.toString('latin1', 0, 6) === 'SQLite');
    const blobs = databases.flatMap(blobsIn);
    expect(blobs).not.toEqual([]);
    const everything = Buffer.concat([...raw, ...blobs.flatMap((blob) => [blob, ...decompressed(blob)])]);
    const isFound = (canary: string) => spellings(canary).some((spelling) => everything.includes(spelling));
    return Object.keys(canaries).filter((name) => isFound(canaries[name]!));
  }

  it('holds no value in clear, as hex, as base64 or merely compressed', async () => {
    const ledger = await Ledger.start();
    const names = [
      'id',
      'value',
      'nested',
      'output',
      'note',
      'rejected',
      'opaque',
      'imported',
      'address',
    ] as const;
    const canary = Object.fromEntries(
      names.map((name) => [name, `c${randomBytes(12).toString('hex')}`]),
    ) as Record<(typeof names)[number], string>;
    const attributes = {
      id: canary.id,
      value: canary.value,
      policy: JSON.stringify({ list: [canary.nested] }),
    };
    const state = JSON.parse(stateOf(1, { [canary.address]: attributes }));
    const lock = { ...lockInfo(), Info: canary.note };

    await ledger.writeState('a', { ...state, outputs: { o: { value: canary.output, type: 'string' } } });
    await ledger.download('/state/a', { method: 'LOCK', body: lock });
    expect(
      (await ledger.fetch('/state/a', { body: stateOf(2, { b: { id: canary.rejected } }) })).status,
    ).toBe(409);
    await ledger.writeState('opaque', { version: 9, value: canary.opaque });
    await ledger.cli.run([
      'import',
      '--state',
      'b',
      tempFile('b.tfstate', stateOf(1, { b: { id: canary.imported } })),
    ]);
    const { token } = await ledger.cli.json(['token', 'create', 'ci', '--role', 'reader']);
    for (const value of [canary.id, canary.imported])
      expect(await ledger.cli.json(['search', value])).toHaveLength(1);
    await ledger.kill();

    // Addresses are stored in clear by design, which shows that the search would find a leak.
    const secrets = { token, adminToken: ledger.token, masterKey: ledger.env.TFLEDGER_MASTER_KEY! };
    expect(canariesIn(ledger, { ...canary, ...secrets })).toEqual(['address']);
  });
});

describe('verify', () => {
  it.each([
    ['an event', "type = 'StateWritten'"],
    ['a payload', "name LIKE 'payload-%'"],
  ])('fails on one changed byte in %s, and names it', async (_, condition) => {
    const ledger = await Ledger.start();
    for (const serial of [1, 2, 3]) await ledger.writeState('a', numberedState(serial));
    await ledger.cli.run(['verify']);
    await ledger.kill();

    const database = new Database(join(ledger.dataDir, LOG_FILE));
    const find = `SELECT position, name, revision, data FROM events JOIN streams ON streams.id = stream WHERE ${condition}`;
    const { position, name, revision, data } = database.prepare(find).get() as any;
    data[data.length >> 1] ^= 1;
    database.prepare('UPDATE events SET data = ? WHERE position = ?').run(data, position);
    database.close();

    const { code, output } = await ledger.localCli.attempt(['verify']);
    expect(code).toBe(1);
    expect(output).toMatch(new RegExp(`${name}\\b.*\\b${revision}\\b`));
  });
});
