import type { Page, RejectedWrite } from '#contract';
import { jsonNumber, LedgerError, type Recorded } from '#core';
import type { WriteRejected } from '#domain';
import { explainRejection } from '#ledger';
import { cursorNumber, pageOf, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { tablesFor } from './list-states.js';

function summaryOf(stored: string): RejectedWrite {
  const { time, actor, runId, data } = JSON.parse(stored) as Recorded<WriteRejected>;
  const { serial, lineage, size } = data.content;
  return {
    number: data.number,
    time,
    actor,
    runId,
    reason: data.reason,
    explanation: explainRejection(data.reason),
    serial: serial === undefined ? undefined : jsonNumber(serial),
    lineage,
    size,
  };
}

export async function listRejectedWrites(
  models: ReadModels,
  request: StateRequest,
  paging: Paging,
): Promise<Page<RejectedWrite>> {
  const events = (await tablesFor(models, request)).column<string>(
    'SELECT event FROM rejected_writes WHERE state = ? AND number > ? ORDER BY number LIMIT ?',
    request.state,
    cursorNumber(paging),
    paging.limit + 1,
  );
  return pageOf(events.map(summaryOf), paging, (write) => write.number);
}

export async function exportRejectedWrite(
  models: ReadModels,
  request: StateRequest,
  number: number,
): Promise<Buffer> {
  const { caller, state } = request;
  const sql = await tablesFor(models, request);
  const [stored] = sql.column<string>(
    'SELECT event FROM rejected_writes WHERE state = ? AND number = ?',
    state,
    number,
  );
  if (stored === undefined) {
    throw new LedgerError(
      'not-found',
      'unknown_rejected_write',
      `${state} has no rejected write ${number}.`,
      {
        remedy: 'List them with: tfledger rejected',
      },
    );
  }
  const { bytes } = await models.ledger.files.document(
    (JSON.parse(stored) as WriteRejected).data.content.document,
  );
  await models.ledger.states.recordRawRead(state, caller, { via: 'export', rejected: number });
  return bytes;
}
