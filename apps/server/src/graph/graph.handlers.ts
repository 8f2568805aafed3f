import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { GraphQuery, Impact, ImpactQuery, Page, StateGraph, StateLink } from '#api';
import { impact, listLinks, ReadModels, stateGraph, type StateRequest } from '#projections';
import type { LinksDto } from './graph.dto.js';

export class GetGraph extends Query<StateGraph> {
  constructor(
    readonly request: StateRequest,
    readonly query: GraphQuery,
  ) {
    super();
  }
}

@QueryHandler(GetGraph)
class GetGraphHandler implements IQueryHandler<GetGraph> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, query }: GetGraph): Promise<StateGraph> {
    return stateGraph(this.models, request, query);
  }
}

export class GetImpact extends Query<Impact> {
  constructor(
    readonly request: StateRequest,
    readonly query: ImpactQuery,
  ) {
    super();
  }
}

@QueryHandler(GetImpact)
class GetImpactHandler implements IQueryHandler<GetImpact> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, query }: GetImpact): Promise<Impact> {
    return impact(this.models, request, query);
  }
}

export class ListLinks extends Query<Page<StateLink>> {
  constructor(
    readonly request: StateRequest,
    readonly query: LinksDto,
  ) {
    super();
  }
}

@QueryHandler(ListLinks)
class ListLinksHandler implements IQueryHandler<ListLinks> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, query }: ListLinks): Promise<Page<StateLink>> {
    return listLinks(this.models, request, query);
  }
}

export const GRAPH_HANDLERS = [GetGraphHandler, GetImpactHandler, ListLinksHandler];
