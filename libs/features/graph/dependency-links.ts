import type { StateLink } from '#contract';
import { dependenciesThatCount, isRunEvent } from '#features/runs';
import {
  inspectVersion,
  openVersion,
  outputEntries,
  outputName,
  projectedHead,
  readAt,
} from '#features/states';
import { unlessUnread, type Reader, type StateReader } from '#redaction';
import type { Projection } from '#store';
import { objectName, reach, readEntry, reversed } from '#terraform';
import type { LinkRow } from './links.js';
import { db } from './tables.js';
import { tracedTexts } from './traced-texts.js';
import { graphOf } from './version-graph.js';

/** No state has a trace of Terragrunt's `dependency` blocks, so these links follow the runs. */
export const dependencyLinksProjection: Projection = {
  revision: 1,

  onEvent({ event }, { tables }) {
    const dependencies = isRunEvent(event) ? dependenciesThatCount(tables, event) : undefined;
    if (!dependencies || event.state === undefined) return;
    const standing = { state: event.state, via: 'terragrunt', until: null } as const;
    const rows = tables.all(
      db
        .selectFrom('links')
        .select(['address', 'source'])
        .where((row) => row.and(standing)),
    );
    if (rows.length + dependencies.length === 0) return;
    const version = projectedHead(tables, event.state)?.latest?.version ?? 0;
    const added = new Map(dependencies.map(({ name, source }) => [`dependency.${name}`, source]));
    for (const { address, source } of rows) {
      if (added.get(address) === source) added.delete(address);
      else
        tables.run(
          db
            .updateTable('links')
            .set({ until: version })
            .where((row) => row.and({ ...standing, address })),
        );
    }
    for (const [address, source] of added)
      tables.run(db.insertInto('links').values({ ...standing, address, source, since: version }));
  },
};

interface TracedOutput {
  readonly name: string;
  readonly texts: readonly string[];
}

/** None while the producer has no version that can be read. */
async function outputsOf(producer: StateReader): Promise<TracedOutput[]> {
  const { latest, deleted } = projectedHead(producer.tables, producer.state) ?? {};
  if (!latest || latest.opaque || deleted) return [];
  const { state } = await inspectVersion(producer);
  return outputEntries(state).map((entry) => ({
    name: outputName(entry),
    texts: tracedTexts(readAt(state, entry).attributes.value ?? null),
  }));
}

/** Outputs arrive as variables, of which a state says nothing. So the dependants are found by the copies that they hold. */
export async function describeDependency(reader: Reader, { version, ...link }: LinkRow): Promise<StateLink> {
  const {
    content: { state },
    redactor,
  } = await openVersion(reader.on(link.consumer), String(version));
  const producer = reader.on(link.producer);
  const read = await unlessUnread(producer, () => outputsOf(producer));
  const { objects, edges } = graphOf(state);
  const holdings = state.entries.map((entry) => new Set(tracedTexts(readEntry(state, entry).attributes)));
  const holders = read.map(({ texts }) =>
    holdings.flatMap((held, node) => (texts.some((text) => held.has(text)) ? node : [])),
  );
  const namesOf = (nodes: Iterable<number>): string[] =>
    [...nodes].flatMap((node) => objects[node] ?? []).map(objectName);
  return {
    ...link,
    outputs: read.map(({ name }, at) => ({ name: redactor.text(name), usedBy: namesOf(holders[at] ?? []) })),
    dependants: namesOf(reach(reversed(edges), [...new Set(holders.flat())])),
  };
}
