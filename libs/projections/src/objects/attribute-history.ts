import type { AttributeHistoryQuery, AttributeValue, Page } from '#contract';
import { jsonEqual, parseJson, requirePermission, type JsonValue } from '#core';
import type { Vaults } from '#store';
import { childAt, parseAddress, printAddress } from '#terraform';
import { cursorNumber, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { tablesFor } from '../states/list-states.js';
import { readSpan, type Revision } from './revisions.js';

/** With the types of dynamic values, which a provider needs. Undefined once removed, or in a flat format. */
async function storedAttributes(
  vaults: Vaults,
  revision: Revision | undefined,
): Promise<JsonValue | undefined> {
  const span = revision?.format === 4 ? await readSpan(vaults, revision) : undefined;
  return span && childAt(parseJson(span.toString()), 'attributes');
}

/**
 * The values of one attribute of the object now at an address, newest first and unredacted. It ends where
 * the object was created or its id changed: the secret of the object that it replaced is not its own.
 * The limit counts revisions of the object, of which many may give one value.
 */
export async function attributeHistory(
  models: ReadModels,
  request: StateRequest,
  query: AttributeHistoryQuery & Paging,
): Promise<Page<AttributeValue>> {
  const { caller, state } = request;
  const { vaults, states } = models.ledger;
  const address = printAddress(parseAddress(query.address));
  requirePermission(caller, 'read-raw');
  const sql = await tablesFor(models, request);
  await states.recordRawRead(state, caller, { via: 'attribute-history', address });

  const byId = (id: number | null): Revision | undefined =>
    sql.get<Revision>('SELECT * FROM revisions WHERE id = ? AND state = ?', id, state);
  const newest = sql.get<Revision>(
    `SELECT * FROM revisions WHERE state = ? AND address = ? AND deposed = '' ORDER BY id DESC LIMIT 1`,
    state,
    address,
  );
  const id = childAt(await storedAttributes(vaults, newest), 'id');
  let revision = query.cursor === undefined ? newest : byId(cursorNumber(query));
  const items: AttributeValue[] = [];
  for (let read = 0; revision && revision.life === newest?.life; read++, revision = byId(revision.previous)) {
    if (read === query.limit) return { items, nextCursor: String(revision.id) };
    const attributes = await storedAttributes(vaults, revision);
    const value = childAt(attributes, query.attribute);
    if (value === undefined || !jsonEqual(id, childAt(attributes, 'id'))) break;
    if (!jsonEqual(value, items.at(-1)?.value)) items.push({ version: revision.version, value });
  }
  return { items, nextCursor: null };
}
