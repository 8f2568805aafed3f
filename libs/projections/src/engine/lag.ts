import { decodeEvent, type Ledger } from '#ledger';
import { LOG_START } from '#store';
import { readCheckpoint } from './checkpoint.js';
import type { Sql } from './sql.js';

const MAX_COUNTED_EVENTS = 1000;

export interface ProjectionLag {
  /** Counted no further than one page of the log. */
  readonly events: number;
  /** The age of the oldest event that is not projected. */
  readonly seconds: number;
}

export async function measureLag(sql: Sql, { store, clock }: Ledger): Promise<ProjectionLag> {
  const after = readCheckpoint(sql)?.position ?? LOG_START;
  const { records } = await store.readAll({ after, limit: MAX_COUNTED_EVENTS, skipPayloads: true });
  const [oldest] = records;
  const ageMs = oldest ? clock().getTime() - Date.parse(decodeEvent(oldest).event.time) : 0;
  return { events: records.length, seconds: Math.max(0, ageMs) / 1000 };
}
