import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type {
  AttributeValue,
  BlameEntry,
  ObjectDiff,
  OutputSummary,
  Page,
  ResourceDetail,
  ResourceSummary,
  SearchHit,
} from '#api';
import type { Principal } from '#domain';
import { Reactors } from '#ledger';
import {
  attributeHistory,
  blame,
  diffVersions,
  DRIFT_REACTOR,
  listOutputs,
  listResources,
  ReadModels,
  search,
  showObjects,
  type StateRequest,
} from '#projections';
import type {
  AttributeHistoryDto,
  BlameDto,
  DiffDto,
  OutputsDto,
  ResourcesDto,
  SearchDto,
  ShowDto,
} from './resources.dto.js';

export class ListResources extends Query<Page<ResourceSummary>> {
  constructor(
    readonly request: StateRequest,
    readonly query: ResourcesDto,
  ) {
    super();
  }
}

@QueryHandler(ListResources)
class ListResourcesHandler implements IQueryHandler<ListResources> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, query }: ListResources): Promise<Page<ResourceSummary>> {
    return listResources(this.models, request, query);
  }
}

export class ShowObjects extends Query<Page<ResourceDetail>> {
  constructor(
    readonly request: StateRequest,
    readonly query: ShowDto,
  ) {
    super();
  }
}

@QueryHandler(ShowObjects)
class ShowObjectsHandler implements IQueryHandler<ShowObjects> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, query }: ShowObjects): Promise<Page<ResourceDetail>> {
    return showObjects(this.models, request, query);
  }
}

export class ListOutputs extends Query<Page<OutputSummary>> {
  constructor(
    readonly request: StateRequest,
    readonly query: OutputsDto,
  ) {
    super();
  }
}

@QueryHandler(ListOutputs)
class ListOutputsHandler implements IQueryHandler<ListOutputs> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, query }: ListOutputs): Promise<Page<OutputSummary>> {
    return listOutputs(this.models, request, query);
  }
}

export class DiffVersions extends Query<Page<ObjectDiff>> {
  constructor(
    readonly request: StateRequest,
    readonly query: DiffDto,
  ) {
    super();
  }
}

@QueryHandler(DiffVersions)
class DiffVersionsHandler implements IQueryHandler<DiffVersions> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, query }: DiffVersions): Promise<Page<ObjectDiff>> {
    return diffVersions(this.models, request, query);
  }
}

export class Blame extends Query<Page<BlameEntry>> {
  constructor(
    readonly request: StateRequest,
    readonly query: BlameDto,
  ) {
    super();
  }
}

@QueryHandler(Blame)
class BlameHandler implements IQueryHandler<Blame> {
  constructor(
    private readonly models: ReadModels,
    private readonly reactors: Reactors,
  ) {}

  async execute({ request, query }: Blame): Promise<Page<BlameEntry>> {
    // Which changes were only absorbed drift is in the drift stream.
    await this.reactors.catchUp(DRIFT_REACTOR);
    return blame(this.models, request, query);
  }
}

export class ReadAttributeHistory extends Query<Page<AttributeValue>> {
  constructor(
    readonly request: StateRequest,
    readonly query: AttributeHistoryDto,
  ) {
    super();
  }
}

@QueryHandler(ReadAttributeHistory)
class ReadAttributeHistoryHandler implements IQueryHandler<ReadAttributeHistory> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, query }: ReadAttributeHistory): Promise<Page<AttributeValue>> {
    return attributeHistory(this.models, request, query);
  }
}

export class Search extends Query<Page<SearchHit>> {
  constructor(
    readonly caller: Principal,
    readonly query: SearchDto,
  ) {
    super();
  }
}

@QueryHandler(Search)
class SearchHandler implements IQueryHandler<Search> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, query }: Search): Promise<Page<SearchHit>> {
    return search(this.models, caller, query);
  }
}

export const RESOURCES_HANDLERS = [
  ListResourcesHandler,
  ShowObjectsHandler,
  ListOutputsHandler,
  DiffVersionsHandler,
  BlameHandler,
  ReadAttributeHistoryHandler,
  SearchHandler,
];
