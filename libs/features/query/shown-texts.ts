import { promisify } from 'node:util';
import { inflateRaw } from 'node:zlib';
import { getOrAdd, LedgerError } from '#core';
import { stateSummary } from '#features/states';
import type { Reader } from '#redaction';
import { VALUES_IN_CHUNK } from '#sql';
import { objectName } from '#terraform';
import { sqlOf } from './sql-of.js';
import { viewMaker } from './state-view.js';
import { TableSource } from './table-source.js';
import { objectsByType } from './tables/resources.js';

const makers = new WeakMap<Reader, ReturnType<typeof viewMaker>>();

/** The redacted JSON of each object's attributes in a version, by the object's name. It shares the tables' cache. */
export async function shownTexts(
  reader: Reader,
  state: string,
  version: number,
): Promise<Map<string, string>> {
  const viewOf = getOrAdd(makers, reader, () => viewMaker(reader));
  const view = viewOf(await stateSummary(reader.on(state)), { version, deleted: false });
  const source = new TableSource([view], '', (await reader.inspect(sqlOf)).cache);
  const [part] = await source.parts(['resources']);
  const texts = new Map<string, string>();
  for (const [type, objects] of await objectsByType(view)) {
    for (let first = 0; part && first < objects.length; first += VALUES_IN_CHUNK) {
      const chunk = await source.values(part, type, first / VALUES_IN_CHUNK);
      if (!chunk) throw new LedgerError('internal', 'payload_damaged', source.failures.get(state) ?? '');
      const values = JSON.parse((await promisify(inflateRaw)(chunk)).toString()) as string[];
      for (const [at, [object]] of objects.slice(first, first + VALUES_IN_CHUNK).entries())
        texts.set(objectName(object), values[at] ?? '');
    }
  }
  return texts;
}
