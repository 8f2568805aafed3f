import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { engineOperations, stateHead } from '#features/states';
import { stateIdOf } from '#store';
import { readReleased, RELEASES_DIR, type Release } from '../compatibility/release.js';
import { tempDir } from '../support/cleanup.js';
import { InProcessLedger } from '../support/in-process.js';
import { stateText } from '../support/state-files.js';

const directory = join(RELEASES_DIR, '0.1.0');
const release = readReleased<Release>(directory, 'release.json');
const { state, id: runId } = release.killedRun;
const streamOf = (name: string) => `state-${stateIdOf(name)}`;

function openReleased(edit: (database: Database.Database) => void = () => {}): Promise<InProcessLedger> {
  const dataDirectory = join(tempDir('release'), 'data');
  const file = join(dataDirectory, 'ledger.sqlite');
  mkdirSync(dataDirectory);
  writeFileSync(file, gunzipSync(readFileSync(join(directory, 'ledger.sqlite.gz'))));
  const database = new Database(file);
  edit(database);
  database.close();
  return InProcessLedger.open({ dataDirectory, masterKey: Buffer.from(release.testMasterKey, 'base64') });
}

const rewrite = (name: string, revision: string, data: string) => (database: Database.Database) =>
  database
    .prepare(
      `UPDATE events SET data = CAST(${data} AS BLOB)
       WHERE stream = (SELECT id FROM streams WHERE name = ?) AND revision = ${revision}`,
    )
    .run(streamOf(name));

describe('a state stream of format 1', () => {
  it('gives its writes an intent, and its head the facts that were looked up before', async () => {
    const site = await openReleased();
    const writes = (await site.events(streamOf(release.writableState))).filter(
      ({ type }) => type === 'StateWritten',
    );
    expect(writes.length).toBeGreaterThan(0);
    expect(new Set(writes.map(({ data }: any) => data.intent))).not.toContain(undefined);
    expect((await stateHead(site.ledger, state)).runLocks).toMatchObject([{ runId }]);
  });

  it('stores those facts with its next append, as format 2', async () => {
    const site = await openReleased();
    const name = release.writableState;
    const lock = { id: 'new-lock', operation: 'OperationTypeApply' };
    await site.ask(engineOperations.lock, { state: name, lock });
    const [last] = await site.ledger.store.readStream(streamOf(name), { direction: 'backwards', limit: 1 });
    const locks = (await site.events(streamOf(name))).filter(({ type }) => type === 'LockAcquired');
    const stored = JSON.parse(last!.data.toString());
    expect(stored.format).toBe(2);
    expect(stored.head.pastLocks).toHaveLength(locks.length);
  });

  it('still has a head when an old event is damaged', async () => {
    const site = await openReleased(rewrite(release.writableState, '0', `'{'`));
    expect((await stateHead(site.ledger, release.writableState)).latest).toBeDefined();
  });
});

it('refuses by name a stream that a newer release wrote', async () => {
  const site = await openReleased(rewrite(state, 'revision', `json_set(CAST(data AS TEXT), '$.format', 99)`));
  await expect(site.write(state, stateText({}))).rejects.toMatchObject({ code: 'event_too_new' });
});
