import { mapPageInTurn, pageOfList, type Paging } from '#bus';
import type { LinksQuery, Page, StateLink } from '#contract';
import { didYouMean, isJsonObject, LedgerError } from '#core';
import { inspectVersion, openVersion } from '#features/states';
import type { Reader, StateReader } from '#redaction';
import { objectName, reach, readEntry, reversed } from '#terraform';
import { describeDependency } from './dependency-links.js';
import { linkRows, type LinkRow } from './links.js';
import { tracedTexts } from './traced-texts.js';
import { graphOf } from './version-graph.js';

export async function describeLink(reader: Reader, row: LinkRow): Promise<StateLink> {
  if (row.via === 'terragrunt') return describeDependency(reader, row);
  const { version, ...link } = row;
  const {
    content: { state },
    redactor,
  } = await openVersion(reader.on(link.consumer), String(version));
  const node = state.entries.findIndex((entry) => entry.address === link.address);
  const [source, ...dependants] = [...reach(reversed(graphOf(state).edges), [node])].flatMap(
    (reached) => state.entries[reached] ?? [],
  );
  const holdings = dependants.map((entry) => ({
    name: objectName(entry),
    texts: new Set(tracedTexts(readEntry(state, entry).attributes)),
  }));
  const read = source && readEntry(state, source).attributes.outputs;
  const outputs = Object.entries(isJsonObject(read) ? read : {}).map(([name, value]) => {
    const texts = tracedTexts(value);
    const holders = holdings.filter((holding) => texts.some((text) => holding.texts.has(text)));
    return { name: redactor.text(name), usedBy: holders.map((holder) => holder.name) };
  });
  return { ...link, outputs, dependants: holdings.map((holding) => holding.name) };
}

export async function listLinks(reader: StateReader, query: LinksQuery & Paging): Promise<Page<StateLink>> {
  const { version, state } = await inspectVersion(reader);
  const { output } = query;
  const names = state.outputs.map(({ name }) => name);
  if (output !== undefined && !names.includes(output)) {
    throw new LedgerError('not-found', 'unknown_output', `${reader.state} has no output named ${output}.`, {
      remedy: didYouMean(output, names, 'List its outputs with: tfledger outputs'),
    });
  }
  const rows = linkRows(reader, version).filter(
    ({ producer, consumer }) =>
      !reader.unread.has(consumer) && (output === undefined || producer === reader.state),
  );
  const page = await mapPageInTurn(pageOfList(rows, query), (row) => describeLink(reader, row));
  if (output === undefined) return page;
  const narrowed = page.items.map((link) => ({
    ...link,
    outputs: link.outputs.filter(({ name }) => name === output),
  }));
  return { ...page, items: narrowed.filter((link) => link.outputs.length > 0) };
}
