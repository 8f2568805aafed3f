import type { LinksQuery, Page, StateLink } from '#api';
import { didYouMean, isJsonObject, LedgerError, type JsonValue } from '#core';
import { reach, reversed } from '#graph';
import {
  objectName,
  parseAddress,
  readEntry,
  visitLeaves,
  type ReadableState,
  type StateEntry,
} from '#terraform';
import type { Projection } from '../engine/projection.js';
import type { Sql } from '../engine/sql.js';
import { isOutput } from '../objects/entries.js';
import { mapPageInTurn, pageOfList, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { remoteStateName } from '../redaction/projection.js';
import { tablesFor } from '../states/list-states.js';
import { loadVersion } from '../states/versions.js';
import { graphOf } from './version-graph.js';

/** A shorter value turns up in other objects by chance. */
const MIN_TRACED_LENGTH = 4;

export interface LinkRow extends Pick<StateLink, 'producer' | 'consumer' | 'address'> {
  /** The consumer's version that the link was seen in. */
  readonly version: number;
}

function producerOf(state: ReadableState, entry: StateEntry): string | undefined {
  const isRemoteState = !isOutput(entry) && parseAddress(entry.address).type === 'terraform_remote_state';
  return isRemoteState ? remoteStateName(readEntry(state, entry).attributes) : undefined;
}

/** Each link, with the versions of its consumer that have it: from `since`, and before `until`. */
export const linksProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE links (
      state TEXT NOT NULL, address TEXT NOT NULL, producer TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER
    );
    CREATE INDEX links_by_consumer ON links (state, address);
    CREATE INDEX links_by_producer ON links (producer);
  `,

  async onVersion({ state, version, after, changes }, { sql, breathe }) {
    for (const change of changes) {
      if (change.before?.address.includes('terraform_remote_state')) {
        sql.run(
          'UPDATE links SET until = @version WHERE state = @state AND address = @address AND until IS NULL AND since < @version',
          { version, state, address: change.before.address },
        );
      }
      const producer = change.after && producerOf(after, change.after);
      if (producer)
        sql.run(
          'INSERT INTO links VALUES (?, ?, ?, ?, NULL)',
          state,
          change.after?.address,
          producer,
          version,
        );
      await breathe();
    }
  },
};

/** What the state reads at `version`, and who reads it now, among the states that the caller may see. */
export function linkRows(sql: Sql, { caller, state }: StateRequest, version: number): LinkRow[] {
  return sql.all<LinkRow>(
    `SELECT producer, links.state AS consumer, address,
       iif(links.state = @state, @version, head ->> '$.latest.version') AS version
     FROM links JOIN states ON states.state = links.state
     WHERE in_scope(@scope, links.state) AND in_scope(@scope, producer) AND producer IN (SELECT state FROM states)
       AND (links.state = @state AND since <= @version AND coalesce(until > @version, TRUE)
         OR producer = @state AND links.state != @state AND until IS NULL
           AND head -> '$.deleted' IS NULL AND head -> '$.latest.opaque' IS NULL)
     ORDER BY consumer, address`,
    { state, version, scope: caller.scope },
  );
}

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
