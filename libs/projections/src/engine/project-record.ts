import { hasCode, LedgerError, type Recorded } from '#core';
import { isStateEvent, makesVersion } from '#domain';
import { decodeEvent } from '#ledger';
import type { StoredRecord } from '#store';
import { changesBetween } from '../objects/entries.js';
import { lastProjectedDocument } from '../states/projection.js';
import type { Projection, ProjectionContext, VersionStep } from './projection.js';
import type { Sql } from './sql.js';

async function versionStep(
  event: Recorded,
  { sql, ledger }: ProjectionContext,
): Promise<VersionStep | undefined> {
  if (!isStateEvent(event) || !makesVersion(event) || event.data.written.opaque) return undefined;
  const { state, data } = event;
  const previousRef = lastProjectedDocument(sql, state);
  const previous = previousRef && (await ledger.files.load(previousRef));
  const { document, state: after } = await ledger.files.load(data.written.document, previous);
  if (after.kind === 'opaque') return undefined;
  const before = previous?.state.kind === 'readable' ? previous.state : undefined;
  return {
    event,
    state,
    version: data.written.version,
    document,
    before,
    after,
    changes: await changesBetween(before, after),
  };
}

/**
 * Runs one step so that damage costs only the state it is in. That state's secrets are then incomplete,
 * so its values are not shown; see `requireIntact`. A destroyed key is no damage: its data is meant to be gone.
 */
async function contained(
  sql: Sql,
  record: StoredRecord,
  state: string | undefined,
  step: () => unknown,
): Promise<void> {
  sql.run('SAVEPOINT step');
  try {
    await step();
  } catch (error) {
    const damaged = hasCode(error, 'payload_damaged') || hasCode(error, 'event_damaged');
    if (!damaged && !hasCode(error, 'key_destroyed')) throw error;
    sql.run('ROLLBACK TO step');
    const { stream, revision } = record;
    if (damaged)
      sql.run('INSERT INTO damage VALUES (?, ?, ?, ?)', state, stream, revision, (error as Error).message);
  }
  sql.run('RELEASE step');
}

export async function projectRecord(
  record: StoredRecord,
  projections: readonly Projection[],
  context: ProjectionContext,
): Promise<void> {
  const { sql } = context;
  await contained(sql, record, stateOfStream(sql, record.stream), async () => {
    const logged = { ...decodeEvent(record), position: Number(record.position) };
    const { event } = logged;
    for (const { onEvent } of projections) {
      if (onEvent) await contained(sql, record, event.state, () => onEvent(logged, context));
    }
    await contained(sql, record, event.state, async () => {
      const step = await versionStep(event, context);
      if (step) for (const { onVersion } of projections) await onVersion?.(step, context);
    });
  });
}

/** An event that cannot be decoded does not say which state it concerns, but its stream's others do. */
function stateOfStream(sql: Sql, stream: string): string | undefined {
  return sql.column<string>('SELECT state FROM streams WHERE stream = ?', stream)[0];
}

export function requireIntact(sql: Sql, state: string): void {
  const [message] = sql.column<string>('SELECT message FROM damage WHERE state = ? LIMIT 1', state);
  if (message === undefined) return;
  throw new LedgerError('internal', 'history_damaged', `The history of ${state} is damaged. ${message}`, {
    remedy:
      'Run tfledger verify, and restore the store from a backup. Intact versions can still be exported.',
  });
}
