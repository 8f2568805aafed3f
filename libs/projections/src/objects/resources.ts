import type {
  AtQuery,
  OutputSummary,
  Page,
  ResourceDetail,
  ResourcesQuery,
  ResourceSummary,
  RevealQuery,
  ShowQuery,
} from '#contract';
import { didYouMean, isJsonObject, LedgerError, type JsonObject } from '#core';
import { matchesProvider, parseAddress, shortProviderName, type StateEntry } from '#terraform';
import { mapPage, pageOfList, pinned, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import type { Lens } from '../redaction/redactor.js';
import { loadVersion } from '../states/versions.js';
import { outputEntries, readAt, subjectOf, type PlacedObject } from './entries.js';
import { selectObjects } from './selection.js';

function shownAttributes(lens: Lens, object: PlacedObject): JsonObject {
  const shown = lens.value(subjectOf(object));
  // An object that is secret as a whole still shows which attributes it has.
  return isJsonObject(shown)
    ? shown
    : Object.fromEntries(Object.keys(object.attributes).map((name) => [lens.text(name), shown]));
}

/** A provider that no object uses is a mistake, like a target that selects nothing. */
function requireProvider(entries: readonly StateEntry[], filter: string): void {
  const providers = [...new Set(entries.map(({ provider }) => provider))];
  if (providers.some((provider) => matchesProvider(filter, provider))) return;
  throw new LedgerError('not-found', 'unknown_provider', `No object uses the provider ${filter}.`, {
    remedy: didYouMean(filter, providers.map(shortProviderName), 'See those in use with: tfledger resources'),
  });
}

export async function listResources(
  models: ReadModels,
  request: StateRequest,
  query: ResourcesQuery & Paging,
): Promise<Page<ResourceSummary>> {
  const { version, state } = await loadVersion(models, request, pinned(query, query.at));
  if (query.provider !== undefined) requireProvider(state.entries, query.provider);
  const entries = selectObjects(state.entries, query.target).filter(
    (entry) => query.provider === undefined || matchesProvider(query.provider, entry.provider),
  );
  const lens = await models.redactor(request.state);
  return mapPage(pageOfList(entries, query, version), (entry) => {
    const { address, deposed, tainted, provider } = entry;
    const { mode, type } = parseAddress(address);
    const object = readAt(state, entry);
    const { id } = shownAttributes(lens, { ...object, attributes: { id: object.attributes.id ?? null } });
    return { address, deposed, tainted, mode, type, provider, id: id ?? undefined };
  });
}

export async function showObjects(
  models: ReadModels,
  request: StateRequest,
  query: ShowQuery & Paging,
): Promise<Page<ResourceDetail>> {
  const { version, state } = await loadVersion(models, request, pinned(query, query.at));
  const entries = selectObjects([...state.entries, ...outputEntries(state)], [query.address]);
  const lens = await models.lens(request, query, { via: 'show', version, address: query.address });
  return mapPage(pageOfList(entries, query, version), (entry) => {
    const object = readAt(state, entry);
    const { address, deposed, tainted, provider, dependencies, createBeforeDestroy } = object;
    const attributes = shownAttributes(lens, object);
    return { address, deposed, version, tainted, provider, dependencies, createBeforeDestroy, attributes };
  });
}

export async function listOutputs(
  models: ReadModels,
  request: StateRequest,
  query: AtQuery & RevealQuery & Paging,
): Promise<Page<OutputSummary>> {
  const { version, state } = await loadVersion(models, request, pinned(query, query.at));
  const lens = await models.lens(request, query, { via: 'outputs', version });
  return mapPage(pageOfList(outputEntries(state), query, version), (entry) => {
    const output = readAt(state, entry);
    const name = entry.address.slice(entry.address.indexOf('.') + 1);
    return {
      name,
      sensitive: output.sensitivePaths.length > 0,
      value: shownAttributes(lens, output).value ?? null,
    };
  });
}
