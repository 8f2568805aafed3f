import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '#bus';
import type { BlameEntry, BlameQuery, Page } from '#contract';
import { authorOf } from '#features/states';
import type { Shown, StateReader } from '#redaction';
import { isAmong } from '#store';
import { parseFieldPath } from '#terraform';
import { fieldChanges } from './field-changes.js';
import { historiesOf } from './object-histories.js';
import { placementOf, type Revision } from './revision.js';
import { readRevisionPair, type RevisionPair } from './revisions.js';
import { db } from './tables.js';

/** Gives some of a revision's changes another author than the version's. Drift builds on history, so it is passed in. */
export type CreditChanges = (
  reader: StateReader,
  revision: Revision,
  pair: RevisionPair,
  entries: Shown<BlameEntry>[],
) => Promise<Shown<BlameEntry>[]>;

/** The limit counts revisions of objects, each of which may change several paths or none that was asked for. */
export async function blame(
  reader: StateReader,
  query: BlameQuery & Paging,
  credit: CreditChanges,
): Promise<Page<Shown<BlameEntry>>> {
  const { tables, state } = reader;
  const path = parseFieldPath(query.path ?? '');
  const revisions = tables.all(
    db
      .selectFrom('revisions')
      .selectAll()
      .where(isAmong('history', historiesOf(reader, query.address)))
      .where('id', '>', cursorNumber(query))
      .orderBy('id')
      .limit(query.limit + 1),
  );
  const { content: read, redactor } = await reader.open(
    (ledger) => (revision: Revision) => readRevisionPair(tables, ledger, revision),
    { via: 'blame', address: query.address },
  );
  const { items, nextCursor } = await mapPageInTurn(
    pageOf(revisions, query, ({ id }) => id),
    async (revision) => {
      const { before, after } = await read(revision);
      const changes = after || path.length > 0 ? fieldChanges(redactor, before, after, path) : [{ path: '' }];
      const { address, deposed } = placementOf(revision);
      const origin = {
        ...authorOf(tables, state, revision.version),
        address,
        deposed,
        action: revision.action,
      };
      return credit(
        reader,
        revision,
        { before, after },
        changes.map((change) => ({ ...origin, ...change })),
      );
    },
  );
  return { items: items.flat(), nextCursor };
}
