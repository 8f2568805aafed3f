import { stateOperations } from '#contract';
import {
  checkBackup,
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

/** Every row, with what is sealed opened, because each server seals with its own nonces. */
async function tablesOf({ database }: any, { vaults }: Ledger): Promise<Record<string, string[]>> {
  const tables: Record<string, string[]> = {};
  for (const name of database
    .prepare(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'checkpoint'`)
    .pluck()
    .all()) {
    tables[name] = [];
    for (const values of database.prepare(`SELECT * FROM "${name}"`).raw().all()) {
      let row = values
        .map((value: any) => (Buffer.isBuffer(value) ? value.toString('hex') : value))
        .join(' | ');
      for (const sealed of row.match(SEALED) ?? [])
        row = row.replace(sealed, await vaults.get(JSON.parse(sealed)));
      tables[name].push(row);
    }
  }
  return tables;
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
async function requireSameReadModels(world: World, ledger: Ledger, serversTables: readonly unknown[]) {
  const models = await ReadModels.open(ledger, PROJECTIONS, join(world.directory, 'auditor'), world.fail);
  const { ask } = withPipeline({ ledger, models } as any);
  const rebuilt = await tablesOf(await models.current(), ledger);
  for (const tables of serversTables) assert.deepStrictEqual(await tablesOf(tables, ledger), rebuilt);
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
export async function audit(world: World, serversTables: readonly unknown[]): Promise<void> {
  const { owed, derived } = world.model;
  if (world.hasReactors)
    assert.deepEqual(
      [...owed].filter((name) => !derived.has(name)),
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
