import type { BlameEntry, BlameQuery, Page } from '#api';
import { parseFieldPath, parseTarget, printAddress, type Target } from '#terraform';
import type { Sql } from '../engine/sql.js';
import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { tablesFor } from '../states/list-states.js';
import { authorOf } from '../states/versions.js';
import type { Placement } from './entries.js';
import { fieldChanges } from './field-changes.js';
import { placementOf, readRevision, type Revision } from './revisions.js';
import { selectObjects, selector } from './selection.js';

/** What every address that the target selects begins with, so that the index can narrow the search. */
function addressPrefix({ module, resource }: Target): string {
  const steps = module.flatMap(({ name, key }) => (typeof key === 'symbol' ? [] : [{ name, key }]));
  return resource && steps.length === module.length
    ? printAddress({ ...resource, module: steps, key: undefined })
    : '';
}

/** The last object that stood at each address, now or ever. */
function lastObjects(sql: Sql, state: string, prefix: string): (Placement & { life: number })[] {
  const revisions = sql.all<Revision>(
    `SELECT max(id), * FROM revisions WHERE state = @state AND address >= @prefix AND address < @prefix || char(0x10FFFF)
     GROUP BY address, deposed`,
    { state, prefix },
  );
  return revisions.map((revision) => ({ ...placementOf(revision), life: revision.life }));
}

/** The histories of the objects that a target selects. Deposed ones repeat their successor's, so they must be asked for. */
export function livesOf(sql: Sql, state: string, address: string): number[] {
  const target = parseTarget(address);
  const near = lastObjects(sql, state, addressPrefix(target)).filter(selector([address]));
  const selected = near.length > 0 ? near : selectObjects(lastObjects(sql, state, ''), [address]);
  const current = selected.filter(({ deposed }) => deposed === undefined);
  return (current.length > 0 ? current : selected).map(({ life }) => life);
}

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
      const previous = sql.get<Revision>('SELECT * FROM revisions WHERE id = ?', revision.previous);
      const [before, after] = [await readRevision(vaults, previous), await readRevision(vaults, revision)];
      const changes = after || path.length > 0 ? fieldChanges(lens, before, after, path) : [{ path: '' }];
      const { address, deposed } = placementOf(revision);
      const origin = {
        ...authorOf(sql, request.state, revision.version),
        address,
        deposed,
        action: revision.action,
      };
      return changes.map((change) => ({ ...origin, ...change }));
    },
  );
  return { items: items.flat(), nextCursor };
}
