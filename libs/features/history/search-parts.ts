import type { Paging } from '#bus';
import type { Page, PartSearchHit, PartSearchQuery } from '#contract';
import { outputEntries, readAt, subjectOfObject } from '#features/states';
import type { Reader, ShownValue } from '#redaction';
import { pathStartsWith, printFieldPath, visitLeaves, type FieldPath, type StateEntry } from '#terraform';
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

function matchesIn(shown: ShownValue, sought: SoughtText): Match[] {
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

/** Matching what is shown, not what is stored, is why a search cannot confirm a guessed secret. */
function hitsIn(entry: StateEntry, opened: OpenState, sought: SoughtText): PartSearchHit[] {
  const { state, version, file, redactor } = opened;
  const { address, deposed, start, end } = entry;
  const object = { state, version, address, deposed };
  const inAddress = sought.isIn(address) ? [{ ...object, path: '' }] : [];
  if (!sought.mayBeIn(file.bytes.toString('utf8', start, end))) return inAddress;
  const matches = matchesIn(redactor.value(subjectOfObject(readAt(file, entry))), sought);
  return [
    ...inAddress,
    ...matches.map((match) => ({ ...object, path: printFieldPath(match.path), ...excerptOf(match) })),
  ];
}

/** Finds parts of values and of addresses, in one version of each state. The limit counts hits. */
export function searchParts(reader: Reader, query: PartSearchQuery & Paging): Promise<Page<PartSearchHit>> {
  const sought = new SoughtText(query.contains);
  return pageAcrossStates(reader, query, {
    entriesOf: (file) => [...file.entries, ...outputEntries(file)],
    itemsOf: (entry, opened) => hitsIn(entry, opened, sought),
    read: { via: 'search' },
  });
}
