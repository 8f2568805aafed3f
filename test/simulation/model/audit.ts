import { stateOperations } from '#contract';
import {
  checkBackup,
  ALL_PARTITIONS,
  createBackup,
  openEventStore,
  ReadModels,
  restoreBackup,
  verifyChain,
  type Ledger,
} from '#store';
import { PROJECTIONS } from '../../../apps/server/src/features.js';
import { openLedger, withPipeline } from '../world/server.js';
import type { World } from '../world/world.js';
import { requireNothingInClear } from './disclosure.js';
import assert from 'node:assert';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';

const AUDITOR = { actor: 'auditor', role: 'admin', scope: '*' } as const;
const SEALED = /\{"key":"[^"]+","inline":"[^"]+"\}/g;

/** These depend on how a server's reading of the log fell into pages, or on what it has erased. */
const OWN_TABLES = ['checkpoint', 'spans', 'progress', 'sqlite_sequence'];

/** Their ids only keep one state's rows in order. */
const NUMBERED_IN_TURN = ['secret_batches', 'baselines'];

type Rows = Record<string, string[]>;

/** Servers project the states in different orders, so the rows are sorted by state, and else as they lie. */
export function rowsOf(models: ReadModels): Promise<Rows> {
  return models.read(async (view) => {
    const { database } = (await view.require(ALL_PARTITIONS)).tables;
    const names = database
      .prepare(`SELECT name FROM sqlite_schema WHERE type = 'table'`)
      .pluck()
      .all() as string[];
    const rows = (name: string) =>
      (database.prepare(`SELECT * FROM "${name}"`).all() as any[])
        .sort((a, b) => String(a.state).localeCompare(b.state))
        .map((row) => Object.values(NUMBERED_IN_TURN.includes(name) ? { ...row, id: 0 } : row))
        .map((values) =>
          values.map((value) => (Buffer.isBuffer(value) ? value.toString('hex') : value)).join(' | '),
        );
    return Object.fromEntries(
      names.filter((name) => !OWN_TABLES.includes(name)).map((name) => [name, rows(name)]),
    );
  });
}

/** With what is sealed opened, because each server seals with its own nonces. */
async function opened(tables: Rows, { vaults }: Ledger): Promise<Rows> {
  const result: Rows = {};
  for (const [name, rows] of Object.entries(tables)) {
    result[name] = [];
    for (let row of rows) {
      for (const sealed of row.match(SEALED) ?? [])
        row = row.replace(sealed, String(await vaults.get(JSON.parse(sealed))));
      result[name].push(row);
    }
  }
  return result;
}

async function restoredCopy(world: World) {
  const backup = await buffer(createBackup(world.store));
  const copy = await openEventStore({ dataDirectory: join(world.directory, 'restored') });
  await restoreBackup(copy, await checkBackup(() => Readable.from([backup])));
  world.note('restored');
  return copy;
}

async function requireEveryFile({ model }: World, { files }: Ledger): Promise<void> {
  for (const { bytes, document } of model.states.flatMap(({ versions, rejected }) => [
    ...versions,
    ...rejected,
  ]))
    assert(bytes.equals((await files.document(document)).bytes), 'A stored file changed.');
}

/** Read models that are built from the log alone equal each server's, and export every file. */
async function requireSameReadModels(world: World, ledger: Ledger, serversTables: readonly Rows[]) {
  const directory = join(world.directory, 'auditor');
  const models = await ReadModels.open(ledger, { projections: PROJECTIONS, directory, onError: world.fail });
  const { ask } = withPipeline({ ledger, models } as any);
  const rebuilt = await opened(await rowsOf(models), ledger);
  for (const tables of serversTables) assert.deepStrictEqual(await opened(tables, ledger), rebuilt);
  for (const { name, versions, rejected } of world.model.states) {
    const { caller, state } = { caller: AUDITOR, state: name };
    for (const [index, { bytes }] of versions.entries())
      assert(
        bytes.equals(await ask(stateOperations.exportVersion, caller, { state, at: `${index + 1}` })),
        `Version ${index + 1} changed.`,
      );
    for (const [index, { bytes }] of rejected.entries())
      assert(
        bytes.equals(await ask(stateOperations.exportRejectedWrite, caller, { state, number: index + 1 })),
        'A refused write changed.',
      );
  }
  await models.close();
}

/** The last check, by a new server that has only the store, or a backup of it, and the newest master key. */
export async function audit(world: World, serversTables: readonly Rows[]): Promise<void> {
  const { owed, derived } = world.model;
  if (world.hasReactors)
    assert.deepEqual(
      [...owed.keys()].filter((name) => !derived.has(name)),
      [],
      'A reactor lost an event.',
    );

  const store = world.random.chance(0.15) ? await restoredCopy(world) : world.store;
  const ledger = await openLedger(world, store);
  assert.deepEqual((await verifyChain(store, ledger.keyring.chainKey)).faults, []);
  for (const name of await store.keyring.names()) await ledger.keyring.find(name);

  await requireEveryFile(world, ledger);
  if (world.hasReadModels) await requireSameReadModels(world, ledger, serversTables);
  requireNothingInClear(world.directory);
}
