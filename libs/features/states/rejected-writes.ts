import { sql } from 'kysely';
import { cursorNumber, pageOf, type Paging } from '#bus';
import type { Page, RejectedWrite } from '#contract';
import { jsonNumber, LedgerError, type Recorded } from '#core';
import type { StateReader } from '#redaction';
import { fromJson } from '#store';
import type { WriteRejected } from './domain/events.js';
import { db } from './tables.js';
import { explainRejection } from './writes.js';

const rejections = db.selectFrom('rejected_writes').select('event');

function summaryOf({ time, actor, runId, data }: Recorded<WriteRejected>): RejectedWrite {
  const { number, reason, content } = data;
  const { serial, lineage, size } = content;
  return {
    ...{ number, time, actor, runId, reason },
    explanation: explainRejection(reason),
    serial: serial === undefined ? undefined : jsonNumber(serial),
    ...{ lineage, size },
  };
}

export function listRejectedWrites({ tables, state }: StateReader, paging: Paging): Page<RejectedWrite> {
  const events = tables.column(
    rejections
      .where('state', '=', state)
      .where('number', '>', cursorNumber(paging))
      .orderBy('number')
      .limit(paging.limit + 1),
  );
  return pageOf(events.map(fromJson).map(summaryOf), paging, (write) => write.number);
}

export function countRejectedWrites({ tables, state }: StateReader, since: string): number {
  return tables.all(
    rejections
      .clearSelect()
      .select('number')
      .where('state', '=', state)
      .where(sql`event ->> '$.time'`, '>', since),
  ).length;
}

export async function exportRejectedWrite(
  reader: StateReader,
  { number }: { readonly number: number },
): Promise<Buffer> {
  const { tables, state } = reader;
  const row = tables.get(rejections.where((one) => one.and({ state, number })));
  if (!row) {
    throw new LedgerError(
      'not-found',
      'unknown_rejected_write',
      `${state} has no rejected write ${number}.`,
      {
        remedy: 'List them with: tfledger rejected',
      },
    );
  }
  const { document } = fromJson(row.event).data.content;
  return (await reader.openRaw(({ files }) => files.document(document), { via: 'export', rejected: number }))
    .bytes;
}
