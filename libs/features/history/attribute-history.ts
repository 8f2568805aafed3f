import { cursorNumber, type Paging } from '#bus';
import type { AttributeHistoryQuery, AttributeValue, Page } from '#contract';
import { jsonEqual, parseJson, type JsonValue } from '#core';
import type { StateReader } from '#redaction';
import type { Ledger } from '#store';
import { childAt, parseAddress, printAddress } from '#terraform';
import { lastRevisionAt } from './object-histories.js';
import { readSpan, type Revision } from './revision.js';
import { revisionWithId } from './revisions.js';

/** With the types of dynamic values, which a provider needs. Undefined once removed, or in a flat format. */
async function storedAttributes(
  ledger: Ledger,
  revision: Revision | undefined,
): Promise<JsonValue | undefined> {
  const span = revision?.format === 4 ? await readSpan(ledger, revision) : undefined;
  return span && childAt(parseJson(span.toString()), 'attributes');
}

/**
 * The values of one attribute of the object now at an address, newest first and unredacted. It ends where
 * the object was created or its id changed: the secret of the object that it replaced is not its own.
 * The limit counts revisions of the object, of which many may give one value.
 */
export function attributeHistory(
  reader: StateReader,
  query: AttributeHistoryQuery & Paging,
): Promise<Page<AttributeValue>> {
  const { tables, state } = reader;
  const address = printAddress(parseAddress(query.address));
  const newest = lastRevisionAt(tables, { state, address, deposed: '', version: Number.MAX_SAFE_INTEGER });
  const values = async (ledger: Ledger): Promise<Page<AttributeValue>> => {
    const id = childAt(await storedAttributes(ledger, newest), 'id');
    let revision = query.cursor === undefined ? newest : revisionWithId(tables, cursorNumber(query));
    const items: AttributeValue[] = [];
    for (let read = 0; revision && revision.history === newest?.history; read++) {
      if (read === query.limit) return { items, nextCursor: String(revision.id) };
      const attributes = await storedAttributes(ledger, revision);
      const value = childAt(attributes, query.attribute);
      if (value === undefined || !jsonEqual(id, childAt(attributes, 'id'))) break;
      if (!jsonEqual(value, items.at(-1)?.value)) items.push({ version: revision.version, value });
      revision = revisionWithId(tables, revision.previous);
    }
    return { items, nextCursor: null };
  };
  return reader.openRaw(values, { via: 'attribute-history', address });
}
