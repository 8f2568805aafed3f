import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '#bus';
import type { BlameEntry, BlameQuery, Page } from '#contract';
import { authorOf, findVersion } from '#features/states';
import type { Shown, StateReader } from '#redaction';
import { isAmong } from '#store';
import { parseFieldPath } from '#terraform';
import type { CreditChanges } from './credit.js';
import { fieldChanges } from './field-changes.js';
import { historiesOf } from './object-histories.js';
import { placementOf, type Revision } from './revision.js';
import { readRevisionPair } from './revisions.js';
import { db } from './tables.js';

/** The limit counts revisions of objects, each of which may change several paths or none that was asked for. */
export async function blame(
  reader: StateReader,
  query: BlameQuery & Paging,
  credit: CreditChanges,
): Promise<Page<Shown<BlameEntry>>> {
  const { tables, state } = reader;
  const path = parseFieldPath(query.path ?? '');
  const at = query.at === undefined ? undefined : findVersion(reader, query.at).version;
  const revisions = tables.all(
    db
      .selectFrom('revisions')
      .selectAll()
      .where(isAmong('history', historiesOf(reader, query.address, at)))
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
      const { version, action } = revision;
      const writer = authorOf(tables, state, version);
      const creditOf = await credit(reader, revision, { before, after });
      return changes.map((change) => ({
        ...(creditOf(change) ?? writer),
        ...{ version, address, deposed, action },
        ...change,
      }));
    },
  );
  return { items: items.flat(), nextCursor };
}
