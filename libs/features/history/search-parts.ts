import type { Paging } from '#bus';
import type { Page, PartSearchHit, PartSearchQuery } from '#contract';
import { parseJson, type JsonValue } from '#core';
import { outputEntries, readAt, subjectOfObject } from '#features/states';
import type { Reader } from '#redaction';
import {
  objectName,
  pathStartsWith,
  printFieldPath,
  visitLeaves,
  type FieldPath,
  type StateEntry,
} from '#terraform';
import { pageAcrossStates } from './across-states.js';
import type { OpenState } from './scope-versions.js';
import { SoughtText } from './sought-text.js';

const MAX_VALUE_LENGTH = 200;
const LENGTH_BEFORE_MATCH = 40;

interface Match {
  readonly path: FieldPath;
  readonly text: string;
  readonly index: number;
}

function matchesIn(shown: JsonValue, sought: SoughtText): Match[] {
  const matches: Match[] = [];
  visitLeaves(shown, (leaf, path) => {
    const text = leaf === null ? '' : String(leaf);
    const index = sought.indexInShown(text);
    if (index === undefined) return;
    // A match inside a JSON-encoded string says more than one in the string as a whole.
    const last = matches.at(-1);
    if (last && pathStartsWith(path, last.path)) matches.pop();
    matches.push({ path: [...path], text, index });
  });
  return matches;
}

function excerptOf({ text, index }: Match): Pick<PartSearchHit, 'value' | 'truncated'> {
  if (text.length <= MAX_VALUE_LENGTH) return { value: text };
  const start = Math.max(0, Math.min(index - LENGTH_BEFORE_MATCH, text.length - MAX_VALUE_LENGTH));
  const end = start + MAX_VALUE_LENGTH;
  // A cut may leave half of a character.
  const part = text.slice(start, end).replace(/\p{Surrogate}/gu, '');
  return { value: `${start > 0 ? '…' : ''}${part}${end < text.length ? '…' : ''}`, truncated: true };
}

/** The redacted JSON of each object in a version, by its name. The feature that keeps these builds on history. */
export type ShownTexts = (
  reader: Reader,
  state: string,
  version: number,
) => Promise<ReadonlyMap<string, string>>;

/** Nothing looks for the text in what is hidden, so not even the time that a search takes depends on a guess at a secret. */
function hitsIn(entry: StateEntry, opened: OpenState, sought: SoughtText, text?: string): PartSearchHit[] {
  const { state, version, file, redactor } = opened;
  const { address, deposed } = entry;
  const object = { state, version, address, deposed };
  const inAddress = sought.isIn(address) ? [{ ...object, path: '' }] : [];
  if (text !== undefined && !sought.mayBeIn(text)) return inAddress;
  const shown = text === undefined ? redactor.value(subjectOfObject(readAt(file, entry))) : parseJson(text);
  return [
    ...inAddress,
    ...matchesIn(shown, sought).map((match) => ({
      ...object,
      path: printFieldPath(match.path),
      ...excerptOf(match),
    })),
  ];
}

/** Finds parts of values and of addresses, in one version of each state. The limit counts hits. */
export function searchParts(
  reader: Reader,
  query: PartSearchQuery & Paging,
  shownTexts: ShownTexts,
): Promise<Page<PartSearchHit>> {
  const sought = new SoughtText(query.contains);
  return pageAcrossStates(reader, query, {
    entriesOf: (file) => [...file.entries, ...outputEntries(file)],
    async itemsIn(opened) {
      const texts = query.reveal ? undefined : await shownTexts(reader, opened.state, opened.version);
      return (entry) => hitsIn(entry, opened, sought, texts?.get(objectName(entry)));
    },
    read: { via: 'search' },
  });
}
