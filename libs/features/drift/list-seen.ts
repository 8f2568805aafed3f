import { sql } from 'kysely';
import { cursorNumber, pageOf, type Paging } from '#bus';
import type { Page, SeenObject, Suspicion } from '#contract';
import { getOrAdd } from '#core';
import { currentObjects, type CurrentObject } from '#features/history';
import { openDoubts } from '#features/recovery';
import { isOutput, originOfVersion, stateHead } from '#features/states';
import type { StateReader } from '#redaction';
import { isAmong } from '#store';
import { parseAddress } from '#terraform';
import {
  isEditedUnseen,
  lastCheck,
  lastSeen,
  READING_OPERATIONS,
  type ObjectPast,
  type VersionSource,
} from './domain/last-seen.js';
import { EVERY_ADDRESS, openFindings } from './findings.js';
import { db } from './tables.js';
import { unrefreshedRuns } from './unseen-projection.js';

function sourceOf({ tables, state }: StateReader, version: number): VersionSource {
  const { time, event, run } = originOfVersion(tables, state, version);
  if (event.type === 'StateRolledBack') return { time, by: 'rollback' };
  if (!READING_OPERATIONS.includes(event.data.operation ?? '')) return { time, by: 'other' };
  const among = db.selectNoFrom(sql<number>`${run ?? ''} IN ${unrefreshedRuns(state)}`.as('isUnrefreshed'));
  return { time, by: tables.get(among)?.isUnrefreshed ? 'unrefreshed' : 'apply' };
}

function timesIn(
  { tables, state }: StateReader,
  table: 'drift_checks' | 'unfinished_changes',
  addresses: string[],
): Map<string, string> {
  const rows = db.selectFrom(table).select(['address', 'time']).where('state', '=', state);
  return new Map(
    tables.all(rows.where(isAmong('address', addresses))).map(({ address, time }) => [address, time]),
  );
}

type Judge = (object: CurrentObject, past: ObjectPast) => Suspicion | undefined;

async function suspicions(reader: StateReader, addresses: string[]): Promise<Judge> {
  const { tables, state } = reader;
  const drifted = new Set(openFindings(tables, state).map(({ history, address }) => history ?? address));
  const doubts = await reader.inspect(async (ledger) => openDoubts(ledger, await stateHead(ledger, state)));
  const doubted = new Set(doubts.map(({ address, resourceType }) => address ?? resourceType));
  const unfinished = timesIn(reader, 'unfinished_changes', addresses);
  const baselines = db.selectFrom('baselines').select('history').where('state', '=', state);
  const unlikeState = new Set(tables.column(baselines.where(sql<boolean>`standing`)));
  return ({ history, address }, past) => {
    if (drifted.has(history) || drifted.has(address)) return 'drift';
    if (doubted.has(address) || (doubted.size > 0 && doubted.has(parseAddress(address).type))) return 'doubt';
    const failedAt = unfinished.get(address);
    // What a read-back finds is put down to the apply, so it raises no finding.
    if (failedAt !== undefined && (unlikeState.has(history) || (lastCheck(past) ?? '') < failedAt))
      return 'unfinished';
    return isEditedUnseen(past) ? 'edited' : undefined;
  };
}

/** Those that changed longest ago come first. An object that changes between two pages is on a later one again. */
export async function listSeen(reader: StateReader, paging: Paging): Promise<Page<SeenObject>> {
  const rows = currentObjects(reader.tables, reader.state, {
    after: cursorNumber(paging),
    limit: paging.limit + 1,
  });
  const { items, nextCursor } = pageOf(rows, paging, ({ id }) => id);
  const managed = items.filter(
    (object) => !isOutput(object) && parseAddress(object.address).mode === 'managed',
  );
  const addresses = managed.map(({ address }) => address);
  const checks = timesIn(reader, 'drift_checks', [...addresses, EVERY_ADDRESS]);
  const suspicionOf = await suspicions(reader, addresses);
  const sources = new Map<number, VersionSource>();
  const source = (version: number): VersionSource =>
    getOrAdd(sources, version, () => sourceOf(reader, version));
  await reader.requireIntact();
  return {
    nextCursor,
    items: managed.map((object) => {
      const { address, action, version, firstVersion } = object;
      const past = {
        ...{ first: source(firstVersion), latest: source(version), action },
        checks: { address: checks.get(address), whole: checks.get(EVERY_ADDRESS) },
      };
      return { address, lastSeen: lastSeen(past), suspicion: suspicionOf(object, past) };
    }),
  };
}
