import { sql } from 'kysely';
import { orUndefined } from '#core';
import type { Ledger } from '../ledger.js';
import { recordAt } from '../log/scan.js';
import { indexedPosition } from './checkpoint.js';
import { db } from './own-tables.js';
import { PROJECTIONS } from './progress.js';
import type { Tables } from './tables.js';

const MAX_COUNTED_EVENTS = 1000;

/** States that are set aside do not count. */
export interface ProjectionLag {
  /** Counted no further than 1,000. */
  readonly events: number;
  /** The age of the oldest of those. */
  readonly seconds: number;
}

const waitingSpans = db
  .selectFrom('partitions')
  .leftJoin('progress', (join) =>
    join.onRef('progress.partition', '=', 'name').on('consumer', '=', PROJECTIONS),
  )
  .crossJoin('spans')
  .select(['spans.last', 'stream', 'revision', 'count'])
  .where('failure', 'is', null)
  .whereRef('spans.partition', '=', 'name')
  .where('spans.last', '>', sql<number>`coalesce(position, 0)`)
  .limit(MAX_COUNTED_EVENTS);

export async function projectionLag(
  { store, formats, clock }: Ledger,
  tables: Tables,
): Promise<ProjectionLag> {
  const spans = tables.all(waitingSpans).sort((a, b) => a.last - b.last);
  const after = BigInt(indexedPosition(tables));
  const { records } = await store.readAll({ after, limit: MAX_COUNTED_EVENTS, skipPayloads: true });
  const oldest = spans[0] ? await recordAt(store, spans[0].stream, spans[0].revision) : records[0];
  const time = oldest && orUndefined(() => formats.decode(oldest).event.time);
  const events = spans.reduce((sum, { count }) => sum + count, records.length);
  return {
    events: Math.min(events, MAX_COUNTED_EVENTS),
    seconds: time === undefined ? 0 : Math.max(0, clock().getTime() - Date.parse(time)) / 1000,
  };
}
