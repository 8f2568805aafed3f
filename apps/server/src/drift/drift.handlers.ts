import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { DriftFinding, Page } from '#api';
import { Reactors } from '#ledger';
import { DRIFT_REACTOR, listDrift, ReadModels, type StateRequest } from '#projections';
import type { DriftDto } from './drift.dto.js';

export class ListDrift extends Query<Page<DriftFinding>> {
  constructor(
    readonly request: StateRequest,
    readonly query: DriftDto,
  ) {
    super();
  }
}

@QueryHandler(ListDrift)
export class ListDriftHandler implements IQueryHandler<ListDrift> {
  constructor(
    private readonly models: ReadModels,
    private readonly reactors: Reactors,
  ) {}

  async execute({ request, query }: ListDrift): Promise<Page<DriftFinding>> {
    await this.reactors.catchUp(DRIFT_REACTOR);
    return listDrift(this.models, request, query);
  }
}
