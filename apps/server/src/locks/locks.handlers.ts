import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import type { HeldState, HoldRequest, Page, ReleaseRequest, StateLock } from '#api';
import type { Principal } from '#domain';
import { holdState, Ledger, releaseState } from '#ledger';
import { listLocks, ReadModels, requireState, type Paging, type StateRequest } from '#projections';

export class ListLocks extends Query<Page<StateLock>> {
  constructor(
    readonly caller: Principal,
    readonly paging: Paging,
  ) {
    super();
  }
}

@QueryHandler(ListLocks)
class ListLocksHandler implements IQueryHandler<ListLocks> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, paging }: ListLocks): Promise<Page<StateLock>> {
    return listLocks(this.models, caller, paging);
  }
}

export class HoldState extends Command<HeldState> {
  constructor(
    readonly request: StateRequest,
    readonly body: HoldRequest,
  ) {
    super();
  }
}

@CommandHandler(HoldState)
class HoldStateHandler implements ICommandHandler<HoldState> {
  constructor(private readonly models: ReadModels) {}

  async execute({ request, body }: HoldState): Promise<HeldState> {
    // A lock on a misspelt name would protect nothing.
    requireState(await this.models.current(), request);
    return { id: await holdState(this.models.ledger, request.state, request.caller, body) };
  }
}

export class ReleaseState extends Command<void> {
  constructor(
    readonly request: StateRequest,
    readonly body: ReleaseRequest,
  ) {
    super();
  }
}

@CommandHandler(ReleaseState)
class ReleaseStateHandler implements ICommandHandler<ReleaseState> {
  constructor(private readonly ledger: Ledger) {}

  execute({ request, body }: ReleaseState): Promise<void> {
    return releaseState(this.ledger, request.state, request.caller, body);
  }
}

export const LOCKS_HANDLERS = [ListLocksHandler, HoldStateHandler, ReleaseStateHandler];
