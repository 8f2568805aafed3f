import type {
  AttributeValue,
  BlameEntry,
  ObjectDiff,
  OutputSummary,
  Page,
  ResourceDetail,
  ResourceSummary,
  SearchHit,
} from '#contract';
import type { Principal } from '#core';
import {
  attributeHistory,
  blame,
  diffVersions,
  DRIFT_REACTOR,
  listOutputs,
  listResources,
  search,
  showObjects,
  type StateRequest,
} from '#projections';
import { defineQuery } from '../messages.js';
import type {
  AttributeHistoryDto,
  BlameDto,
  DiffDto,
  OutputsDto,
  ResourcesDto,
  SearchDto,
  ShowDto,
} from './resources.dto.js';

export const ListResources = defineQuery(
  ({ models }, request: StateRequest, query: ResourcesDto): Promise<Page<ResourceSummary>> =>
    listResources(models, request, query),
);

export const ShowObjects = defineQuery(
  ({ models }, request: StateRequest, query: ShowDto): Promise<Page<ResourceDetail>> =>
    showObjects(models, request, query),
);

export const ListOutputs = defineQuery(
  ({ models }, request: StateRequest, query: OutputsDto): Promise<Page<OutputSummary>> =>
    listOutputs(models, request, query),
);

export const DiffVersions = defineQuery(
  ({ models }, request: StateRequest, query: DiffDto): Promise<Page<ObjectDiff>> =>
    diffVersions(models, request, query),
);

export const Blame = defineQuery(
  async ({ models, reactors }, request: StateRequest, query: BlameDto): Promise<Page<BlameEntry>> => {
    // Which changes were only absorbed drift is in the drift stream.
    await reactors.catchUp(DRIFT_REACTOR);
    return blame(models, request, query);
  },
);

export const ReadAttributeHistory = defineQuery(
  ({ models }, request: StateRequest, query: AttributeHistoryDto): Promise<Page<AttributeValue>> =>
    attributeHistory(models, request, query),
);

export const Search = defineQuery(
  ({ models }, caller: Principal, query: SearchDto): Promise<Page<SearchHit>> =>
    search(models, caller, query),
);
