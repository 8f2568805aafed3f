import type { Ledger } from '../ledger.js';
import { projectedPosition } from './checkpoint.js';
import type { Tables } from './tables.js';

const MAX_COUNTED_EVENTS = 1000;

export interface ProjectionLag {
  /** Counted no further than one page of the log. */
  readonly events: number;
  /** The age of the oldest event that is not projected. */
  readonly seconds: number;
}

export async function measureLag(tables: Tables, { store, formats, clock }: Ledger): Promise<ProjectionLag> {
  const after = projectedPosition(tables);
  const { records } = await store.readAll({ after, limit: MAX_COUNTED_EVENTS, skipPayloads: true });
  const [oldest] = records;
  const ageMs = oldest ? clock().getTime() - Date.parse(formats.decode(oldest).event.time) : 0;
  return { events: records.length, seconds: Math.max(0, ageMs) / 1000 };
}
