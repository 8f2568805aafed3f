import type { GraphQuery, Impact, ImpactQuery, Page, StateGraph, StateLink } from '#contract';
import { impact, listLinks, stateGraph, type StateRequest } from '#projections';
import { defineQuery } from '../messages.js';
import type { LinksDto } from './graph.dto.js';

export const GetGraph = defineQuery(
  ({ models }, request: StateRequest, query: GraphQuery): Promise<StateGraph> =>
    stateGraph(models, request, query),
);

export const GetImpact = defineQuery(
  ({ models }, request: StateRequest, query: ImpactQuery): Promise<Impact> => impact(models, request, query),
);

export const ListLinks = defineQuery(
  ({ models }, request: StateRequest, query: LinksDto): Promise<Page<StateLink>> =>
    listLinks(models, request, query),
);
