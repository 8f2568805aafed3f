import type { BlameEntry, BlameQuery, Page } from '#contract';
import { parseFieldPath } from '#terraform';
import { creditDrift } from '../drift/outside-changes.js';
import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { tablesFor } from '../states/list-states.js';
import { authorOf } from '../states/versions.js';
import { fieldChanges } from './field-changes.js';
import { livesOf } from './lives.js';
import { placementOf, readRevisionPair, type Revision } from './revisions.js';

/** The limit counts revisions of objects, each of which may change several paths or none that was asked for. */
export async function blame(
  models: ReadModels,
  request: StateRequest,
  query: BlameQuery & Paging,
): Promise<Page<BlameEntry>> {
  const path = parseFieldPath(query.path ?? '');
  const sql = await tablesFor(models, request);
  const revisions = sql.all<Revision>(
    'SELECT * FROM revisions WHERE life IN (SELECT value FROM json_each(?)) AND id > ? ORDER BY id LIMIT ?',
    JSON.stringify(livesOf(sql, request.state, query.address)),
    cursorNumber(query),
    query.limit + 1,
  );
  const lens = await models.lens(request, query, { via: 'blame', address: query.address });

  const { vaults } = models.ledger;
  const { items, nextCursor } = await mapPageInTurn(
    pageOf(revisions, query, ({ id }) => id),
    async (revision): Promise<BlameEntry[]> => {
      const { before, after } = await readRevisionPair(sql, vaults, revision);
      const changes = after || path.length > 0 ? fieldChanges(lens, before, after, path) : [{ path: '' }];
      const { address, deposed } = placementOf(revision);
      const origin = {
        ...authorOf(sql, request.state, revision.version),
        address,
        deposed,
        action: revision.action,
      };
      const entries = changes.map((change) => ({ ...origin, ...change }));
      return creditDrift(sql, models.ledger, revision, { before, after }, entries);
    },
  );
  return { items: items.flat(), nextCursor };
}
