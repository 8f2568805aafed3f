import { Get, Query } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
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
import type { StateRequest } from '#projections';
import { Caller, Needs, OnState } from '../http/access.guard.js';
import { ApiController, ReturnsPage } from '../http/openapi.js';
import {
  AttributeHistoryDto,
  BlameDto,
  DiffDto,
  OutputsDto,
  ResourcesDto,
  SearchDto,
  ShowDto,
} from './resources.dto.js';
import {
  Blame,
  DiffVersions,
  ListOutputs,
  ListResources,
  ReadAttributeHistory,
  Search,
  ShowObjects,
} from './resources.handlers.js';

@ApiController('resources')
export class ResourcesController {
  constructor(private readonly queries: QueryBus) {}

  @Get('states/:state/resources')
  @Needs('query')
  @ReturnsPage('ResourceSummary', 'The objects of a version')
  listResources(
    @OnState() request: StateRequest,
    @Query() query: ResourcesDto,
  ): Promise<Page<ResourceSummary>> {
    return this.queries.execute(new ListResources(request, query));
  }

  @Get('states/:state/objects')
  @Needs('query')
  @ReturnsPage('ResourceDetail', 'The objects at an address, with their attributes')
  showObjects(@OnState() request: StateRequest, @Query() query: ShowDto): Promise<Page<ResourceDetail>> {
    return this.queries.execute(new ShowObjects(request, query));
  }

  @Get('states/:state/outputs')
  @Needs('query')
  @ReturnsPage('OutputSummary', 'The outputs of a version')
  listOutputs(@OnState() request: StateRequest, @Query() query: OutputsDto): Promise<Page<OutputSummary>> {
    return this.queries.execute(new ListOutputs(request, query));
  }

  @Get('states/:state/diff')
  @Needs('query')
  @ReturnsPage('ObjectDiff', 'What differs between two versions')
  diffVersions(@OnState() request: StateRequest, @Query() query: DiffDto): Promise<Page<ObjectDiff>> {
    return this.queries.execute(new DiffVersions(request, query));
  }

  @Get('states/:state/blame')
  @Needs('query')
  @ReturnsPage('BlameEntry', 'Every change of an object or attribute from its creation on, oldest first')
  blame(@OnState() request: StateRequest, @Query() query: BlameDto): Promise<Page<BlameEntry>> {
    return this.queries.execute(new Blame(request, query));
  }

  @Get('states/:state/attribute-history')
  @Needs('read-raw')
  @ReturnsPage('AttributeValue', "The unredacted values of an object's attribute, newest first; recorded")
  attributeHistory(
    @OnState() request: StateRequest,
    @Query() query: AttributeHistoryDto,
  ): Promise<Page<AttributeValue>> {
    return this.queries.execute(new ReadAttributeHistory(request, query));
  }

  @Get('search')
  @Needs('query')
  @ReturnsPage('SearchHit', "Where a value stands or ever stood, in every state in the token's scope")
  search(@Caller() caller: Principal, @Query() query: SearchDto): Promise<Page<SearchHit>> {
    return this.queries.execute(new Search(caller, query));
  }
}
