import type { LinksQuery, Page, StateLink } from '#contract';
import { didYouMean, isJsonObject, LedgerError, type JsonValue } from '#core';
import { objectName, reach, readEntry, reversed, visitLeaves } from '#terraform';
import { mapPageInTurn, pageOfList, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { tablesFor } from '../states/list-states.js';
import { loadVersion } from '../states/versions.js';
import { linkRows, type LinkRow } from './links.js';
import { graphOf } from './version-graph.js';

/** A shorter value turns up in other objects by chance. */
const MIN_TRACED_LENGTH = 4;

function tracedTexts(value: JsonValue): string[] {
  const texts: string[] = [];
  visitLeaves(value, (leaf) => {
    if (typeof leaf === 'string' && leaf.length >= MIN_TRACED_LENGTH) texts.push(leaf);
  });
  return texts;
}

async function describeLink(models: ReadModels, { caller }: StateRequest, row: LinkRow): Promise<StateLink> {
  const { version, ...link } = row;
  const { state } = await loadVersion(models, { caller, state: link.consumer }, String(version));
  const node = state.entries.findIndex((entry) => entry.address === link.address);
  const [source, ...dependants] = [...reach(reversed(graphOf(state).edges), [node])].flatMap(
    (reached) => state.entries[reached] ?? [],
  );
  const holdings = dependants.map((entry) => ({
    name: objectName(entry),
    texts: new Set(tracedTexts(readEntry(state, entry).attributes)),
  }));
  const read = source && readEntry(state, source).attributes.outputs;
  const lens = await models.redactor(link.consumer);
  const outputs = Object.entries(isJsonObject(read) ? read : {}).map(([name, value]) => {
    const texts = tracedTexts(value);
    const holders = holdings.filter((holding) => texts.some((text) => holding.texts.has(text)));
    return { name: lens.text(name), usedBy: holders.map((holder) => holder.name) };
  });
  return { ...link, outputs, dependants: holdings.map((holding) => holding.name) };
}

export async function listLinks(
  models: ReadModels,
  request: StateRequest,
  query: LinksQuery & Paging,
): Promise<Page<StateLink>> {
  const { version, state } = await loadVersion(models, request);
  const { output } = query;
  const names = state.outputs.map(({ name }) => name);
  if (output !== undefined && !names.includes(output)) {
    throw new LedgerError('not-found', 'unknown_output', `${request.state} has no output named ${output}.`, {
      remedy: didYouMean(output, names, 'List its outputs with: tfledger outputs'),
    });
  }
  const rows = linkRows(await tablesFor(models, request), request, version).filter(
    ({ producer }) => output === undefined || producer === request.state,
  );
  const page = await mapPageInTurn(pageOfList(rows, query), (row) => describeLink(models, request, row));
  if (output === undefined) return page;
  const narrowed = page.items.map((link) => ({
    ...link,
    outputs: link.outputs.filter(({ name }) => name === output),
  }));
  return { ...page, items: narrowed.filter((link) => link.outputs.length > 0) };
}
