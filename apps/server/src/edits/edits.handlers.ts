import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import type { EditOutcome, RollbackOutcome, RollbackPreview, RollbackRequest, TaintRequest } from '#api';
import { rollBack, setTaint } from '#ledger';
import {
  findVersion,
  previewRollback,
  ReadModels,
  requireState,
  selectObjects,
  type StateRequest,
} from '#projections';

export class SetTaint extends Command<EditOutcome> {
  constructor(
    readonly request: StateRequest,
    readonly operation: 'taint' | 'untaint',
    readonly body: TaintRequest,
  ) {
    super();
  }
}

@CommandHandler(SetTaint)
class SetTaintHandler implements ICommandHandler<SetTaint> {
  constructor(private readonly models: ReadModels) {}

  async execute({ request, operation, body }: SetTaint): Promise<EditOutcome> {
    requireState(await this.models.current(), request);
    return setTaint(this.models.ledger, request.state, request.caller, {
      operation,
      select: (entries) => selectObjects(entries, body.target),
      reason: body.reason || `${operation} ${body.target.join(' ')}`,
      expectedVersion: body.expectedVersion,
    });
  }
}

export class PreviewRollback extends Query<RollbackPreview> {
  constructor(
    readonly request: StateRequest,
    readonly version: number,
  ) {
    super();
  }
}

@QueryHandler(PreviewRollback)
class PreviewRollbackHandler implements IQueryHandler<PreviewRollback> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, version }: PreviewRollback): Promise<RollbackPreview> {
    return previewRollback(this.models, request, version);
  }
}

export class RollBack extends Command<RollbackOutcome> {
  constructor(
    readonly request: StateRequest,
    readonly body: RollbackRequest,
  ) {
    super();
  }
}

@CommandHandler(RollBack)
class RollBackHandler implements ICommandHandler<RollBack> {
  constructor(private readonly models: ReadModels) {}

  async execute({ request, body }: RollBack): Promise<RollbackOutcome> {
    const old = await findVersion(this.models, request, String(body.version));
    return rollBack(this.models.ledger, request.state, request.caller, old, {
      reason: body.reason || `rollback to version ${old.version}`,
      expectedVersion: body.expectedVersion,
    });
  }
}

export const EDITS_HANDLERS = [SetTaintHandler, PreviewRollbackHandler, RollBackHandler];
