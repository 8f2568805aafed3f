import { REDACTED, type ImpactedReader, type ReaderDependant, type StateLink } from '#contract';
import { outputEntries, outputName, readAt, subjectOfObject } from '#features/states';
import { unlessUnread, type Redactor, type StateReader } from '#redaction';
import { objectName, type ImpactedObject, type ReadableState, type StateEntry } from '#terraform';
import { linkRows } from './links.js';
import { describeLink } from './list-links.js';
import { tracedTexts } from './traced-texts.js';

/** Each costs the reading of a state. */
const MAX_OPENED_READERS = 100;

/** The outputs that hold a string of one of these objects, whole or as a word, like a host in a URL. */
function outputsHolding(
  state: ReadableState,
  objects: readonly ImpactedObject[],
  redactor: Redactor,
): string[] {
  // A match with what is hidden would tell a part of it.
  const shownTexts = (entry: StateEntry): string[] =>
    tracedTexts(redactor.value(subjectOfObject(readAt(state, entry)))).filter((text) => text !== REDACTED);
  const names = new Set(objects.filter(({ effect }) => effect !== 'none').map(objectName));
  const held = new Set(state.entries.filter((entry) => names.has(objectName(entry))).flatMap(shownTexts));
  const isHeld = (text: string): boolean =>
    held.has(text) || text.split(/[^\w.-]+/).some((word) => held.has(word));
  return outputEntries(state)
    .filter((output) => shownTexts(output).some(isHeld))
    .map(outputName);
}

/** Those that hold one of the outputs come first. */
function dependantsOf(link: StateLink, outputs: readonly string[]): ReaderDependant[] {
  const users = link.outputs
    .filter(({ name }) => outputs.includes(name))
    .map(({ name, usedBy }) => ({ name, usedBy: new Set(usedBy) }));
  return link.dependants
    .map((address) => ({
      address,
      holds: users.filter(({ usedBy }) => usedBy.has(address)).map(({ name }) => name),
    }))
    .sort((a, b) => b.holds.length - a.holds.length);
}

/** The states that read the newest version, and what of theirs the replacement of `objects` may reach. */
export async function impactedReaders(
  reader: StateReader,
  { version, state }: { readonly version: number; readonly state: ReadableState },
  objects: readonly ImpactedObject[],
  plannedOutputs: readonly string[],
): Promise<ImpactedReader[]> {
  const rows = linkRows(reader, version).filter(({ consumer }) => consumer !== reader.state);
  if (rows.length === 0) return [];
  const outputs = [
    ...new Set([...outputsHolding(state, objects, await reader.hiding()), ...plannedOutputs]),
  ].sort();
  const readers: ImpactedReader[] = [];
  for (const row of rows) {
    const [link] =
      readers.length < MAX_OPENED_READERS
        ? await unlessUnread(reader.on(row.consumer), async () => [await describeLink(reader, row)])
        : [];
    readers.push({
      state: row.consumer,
      address: row.address,
      via: row.via,
      outputs,
      dependants: link && dependantsOf(link, outputs),
    });
  }
  return readers;
}
