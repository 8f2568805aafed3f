import { sql } from 'kysely';
import type { JsonValue, PayloadRef } from '#core';
import { revisionUpTo } from '#features/history';
import { lastReadable, readAt } from '#features/states';
import { StateReader } from '#redaction';
import { fromJson, Ledger, type Json, type Tables } from '#store';
import type { Baseline, BaselineItem, DetectedDrift } from './domain/events.js';
import { isReal } from './domain/judge.js';
import type { Tracked } from './domain/observe.js';
import { db, type BaselineRow, type FindingRow } from './tables.js';

export const findings = db.selectFrom('drift_findings').selectAll();

/** In `drift_checks`, the address of a check that looked at everything. */
export const EVERY_ADDRESS = '';

export function openFindings(tables: Tables, state: string): FindingRow[] {
  return tables.all(findings.where('state', '=', state).where('ending', 'is', null).orderBy('id'));
}

/** A perpetual diff that only a plan shows is no change made outside. */
export function isRealFinding({ kind, planned }: FindingRow): boolean {
  return isReal(kind) && planned === 0;
}

export function countRealDrift({ tables, state }: StateReader): number {
  return openFindings(tables, state).filter(isRealFinding).length;
}

export function lastCheckedAt(tables: Tables, state: string, address: string): string | undefined {
  const checks = db.selectFrom('drift_checks').select('time').where('state', '=', state);
  return tables.column(checks.where('address', 'in', [address, EVERY_ADDRESS]).orderBy('time', 'desc'))[0];
}

/** Reads items of events by a key. Those of one event share a payload, and mostly come together. */
function itemReader<Item, Key>(
  ledger: Ledger,
  keyOf: (item: Item) => Key,
): (items: Json<PayloadRef>, key: Key) => Promise<Item> {
  let loaded: { items: string; byKey: Map<Key, Item> } | undefined;
  return async (items, key) => {
    if (loaded?.items !== items) {
      const list = await ledger.vaults.getJson<Item[]>(fromJson(items));
      loaded = { items, byKey: new Map(list.map((item) => [keyOf(item), item])) };
    }
    const item = loaded.byKey.get(key);
    if (!item) throw new Error('An item is not in its event');
    return item;
  };
}

export function observationReader(ledger: Ledger): (row: FindingRow) => Promise<DetectedDrift> {
  const read = itemReader(ledger, ({ id }: DetectedDrift) => id);
  return ({ items, id }) => read(items, id);
}

export function baselineReader(ledger: Ledger): (row: BaselineRow) => Promise<Baseline> {
  const read = itemReader(ledger, ({ address }: BaselineItem) => address);
  return ({ items, address }) => read(items, address);
}

/** The open findings and baselines of a state, by the addresses that their objects have in a version. */
export async function trackedObjects(
  tables: Tables,
  ledger: Ledger,
  state: string,
  version: number,
): Promise<Map<string, Tracked>> {
  const tracked = new Map<string, Tracked>();
  const [readBaseline, readFinding] = [baselineReader(ledger), observationReader(ledger)];
  for (const row of tables.all(
    db
      .selectFrom('baselines')
      .selectAll()
      .where('state', '=', state)
      .where(sql<boolean>`standing`)
      .orderBy('id'),
  )) {
    const revision = revisionUpTo(tables, row.history, version);
    if (revision?.deposed === '' && revision.action !== 'removed')
      tracked.set(revision.address, { baseline: await readBaseline(row) });
  }
  for (const row of openFindings(tables, state)) {
    const address =
      (row.history !== null && revisionUpTo(tables, row.history, version)?.address) || row.address;
    tracked.set(address, { ...tracked.get(address), finding: await readFinding(row) });
  }
  return tracked;
}

/** The attributes of each current object in a version. */
export async function storedObjects(
  tables: Tables,
  ledger: Ledger,
  state: string,
  version: number,
): Promise<(address: string) => JsonValue | undefined> {
  const document = lastReadable(tables, state, version)?.document;
  const file = document && (await ledger.files.load(document)).state;
  if (file?.kind !== 'readable') return () => undefined;
  const entries = new Map(
    file.entries.filter(({ deposed }) => deposed === undefined).map((entry) => [entry.address, entry]),
  );
  return (address) => {
    const entry = entries.get(address);
    return entry && readAt(file, entry).attributes;
  };
}
