import { handleQuery, type Feature } from '#bus';
import { resourceOperations } from '#contract';
import type { StateProjection } from '#features/states';
import { attributeHistory } from './attribute-history.js';
import { blame } from './blame.js';
import type { CreditChanges } from './credit.js';
import { diffVersions } from './diff.js';
import { historyProjection } from './projection.js';
import { listOutputs, listResources, listResourcesInScope, showObjects } from './resources.js';
import { searchParts, type ShownTexts } from './search-parts.js';
import { search } from './search.js';

/** What each object was in each version, and who changed it. `credit` needs the reactors in `waitsFor`. */
export function historyFeature(outside: {
  readonly credit: CreditChanges;
  readonly waitsFor: readonly string[];
  readonly shownTexts: ShownTexts;
}): Feature<StateProjection> {
  return {
    projections: [historyProjection],
    handlers: [
      handleQuery(resourceOperations.listResources, listResources),
      handleQuery(resourceOperations.listResourcesInScope, listResourcesInScope, { opensOthers: true }),
      handleQuery(resourceOperations.showObjects, showObjects),
      handleQuery(resourceOperations.listOutputs, listOutputs),
      handleQuery(
        resourceOperations.diffVersions,
        (reader, query) => diffVersions(reader, query, outside.credit),
        outside,
      ),
      handleQuery(resourceOperations.blame, (reader, query) => blame(reader, query, outside.credit), outside),
      handleQuery(resourceOperations.attributeHistory, attributeHistory),
      handleQuery(resourceOperations.search, search, { opensOthers: true }),
      handleQuery(
        resourceOperations.searchParts,
        (reader, query) => searchParts(reader, query, outside.shownTexts),
        { opensOthers: true },
      ),
    ],
  };
}
