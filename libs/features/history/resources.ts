import { mapPage, pageOfList, pinned, type Paging } from '#bus';
import type {
  AtQuery,
  OutputSummary,
  Page,
  ResourceDetail,
  ResourcesQuery,
  ResourceSummary,
  RevealQuery,
  ScopedResource,
  ScopeResourcesQuery,
  ShowQuery,
} from '#contract';
import { didYouMean, isJsonObject, LedgerError, type JsonObject } from '#core';
import {
  openVersion,
  outputEntries,
  outputName,
  readAt,
  selectObjects,
  selector,
  subjectOfObject,
  type PlacedObject,
} from '#features/states';
import { reshaped, type Reader, type Redactor, type Shown, type StateReader } from '#redaction';
import {
  matchesProvider,
  parseAddress,
  shortProviderName,
  type ReadableState,
  type StateEntry,
} from '#terraform';
import { pageAcrossStates } from './across-states.js';

export function shownAttributes(redactor: Redactor, object: PlacedObject): Shown<JsonObject> {
  // An object that is secret as a whole still shows which attributes it has.
  return reshaped(redactor.value(subjectOfObject(object)), (shown): JsonObject =>
    isJsonObject(shown)
      ? shown
      : Object.fromEntries(Object.keys(object.attributes).map((name) => [redactor.text(name), shown])),
  );
}

/** A provider that no object uses is a mistake, like a target that selects nothing. */
function requireProvider(entries: readonly StateEntry[], filter: string): void {
  const providers = [...new Set(entries.map(({ provider }) => provider))];
  if (providers.some((provider) => matchesProvider(filter, provider))) return;
  throw new LedgerError('not-found', 'unknown_provider', `No object uses the provider ${filter}.`, {
    remedy: didYouMean(filter, providers.map(shortProviderName), 'See those in use with: tfledger resources'),
  });
}

function hasProviderAndType(entry: StateEntry, { provider, type }: ResourcesQuery): boolean {
  return (
    (provider === undefined || matchesProvider(provider, entry.provider)) &&
    (type === undefined || type.includes(parseAddress(entry.address).type))
  );
}

function summaryOf(redactor: Redactor, state: ReadableState, entry: StateEntry): Shown<ResourceSummary> {
  const { address, deposed, tainted, provider } = entry;
  const { mode, type } = parseAddress(address);
  const object = readAt(state, entry);
  const { id } = shownAttributes(redactor, { ...object, attributes: { id: object.attributes.id ?? null } });
  return { address, deposed, tainted, mode, type, provider, id: id ?? undefined };
}

export async function listResources(
  reader: StateReader,
  query: ResourcesQuery & Paging,
): Promise<Page<Shown<ResourceSummary>>> {
  const { content, redactor } = await openVersion(reader, pinned(query, query.at));
  const { version, state } = content;
  if (query.provider !== undefined) requireProvider(state.entries, query.provider);
  const entries = selectObjects(state.entries, query.target).filter((entry) =>
    hasProviderAndType(entry, query),
  );
  return mapPage(pageOfList(entries, query, version), (entry) => summaryOf(redactor, state, entry));
}

/** Most states lack any given target or provider, so here that is no mistake. */
export function listResourcesInScope(
  reader: Reader,
  query: ScopeResourcesQuery & Paging,
): Promise<Page<Shown<ScopedResource>>> {
  const isTargeted = selector(query.target);
  return pageAcrossStates(reader, query, {
    entriesOf: (file) => file.entries,
    itemsIn:
      ({ state, file, redactor }) =>
      (entry) =>
        hasProviderAndType(entry, query) && isTargeted(entry)
          ? [{ state, ...summaryOf(redactor, file, entry) }]
          : [],
  });
}

export async function showObjects(
  reader: StateReader,
  query: ShowQuery & Paging,
): Promise<Page<Shown<ResourceDetail>>> {
  const { content, redactor } = await openVersion(reader, pinned(query, query.at), {
    via: 'show',
    address: query.address,
  });
  const { version, state } = content;
  const entries = selectObjects([...state.entries, ...outputEntries(state)], [query.address]);
  return mapPage(pageOfList(entries, query, version), (entry) => {
    const object = readAt(state, entry);
    const { address, deposed, tainted, provider, dependencies, createBeforeDestroy } = object;
    const attributes = shownAttributes(redactor, object);
    return { address, deposed, version, tainted, provider, dependencies, createBeforeDestroy, attributes };
  });
}

export async function listOutputs(
  reader: StateReader,
  query: AtQuery & RevealQuery & Paging,
): Promise<Page<Shown<OutputSummary>>> {
  const { content, redactor } = await openVersion(reader, pinned(query, query.at), { via: 'outputs' });
  const { version, state } = content;
  return mapPage(pageOfList(outputEntries(state), query, version), (entry) => {
    const output = readAt(state, entry);
    return {
      name: outputName(entry),
      sensitive: output.sensitivePaths.length > 0,
      value: shownAttributes(redactor, output).value ?? null,
    };
  });
}
