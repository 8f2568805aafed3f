import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import type { EditOutcome, ForgetOrphans, OrphanList, OrphansQuery } from '#api';
import { forgetOrphans } from '#ledger';
import { listOrphans, ReadModels, type StateRequest } from '#projections';

export class ListOrphans extends Query<OrphanList> {
  constructor(
    readonly request: StateRequest,
    readonly query: OrphansQuery,
  ) {
    super();
  }
}

@QueryHandler(ListOrphans)
class ListOrphansHandler implements IQueryHandler<ListOrphans> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, query }: ListOrphans): Promise<OrphanList> {
    return listOrphans(this.models, request, query);
  }
}

export class DropOrphans extends Command<EditOutcome> {
  constructor(
    readonly request: StateRequest,
    readonly body: ForgetOrphans,
  ) {
    super();
  }
}

@CommandHandler(DropOrphans)
class DropOrphansHandler implements ICommandHandler<DropOrphans> {
  constructor(private readonly models: ReadModels) {}

  async execute({ request, body }: DropOrphans): Promise<EditOutcome> {
    const { version, plan, orphans } = await listOrphans(this.models, request, body);
    const chosen = orphans.filter(({ mode }) => mode === (body.mode ?? mode));
    return forgetOrphans(this.models.ledger, request.state, request.caller, chosen, {
      reason: body.reason || `orphans in the plan of run ${plan.runId}`,
      expectedVersion: body.expectedVersion ?? version,
    });
  }
}

export const ORPHANS_HANDLERS = [ListOrphansHandler, DropOrphansHandler];
