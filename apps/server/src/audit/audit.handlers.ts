import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import type { LogEvent, LogQuery, Page, RebuildReport, VerifyReport } from '#api';
import type { Principal } from '#domain';
import { verifyChain } from '#event-store';
import { Ledger } from '#ledger';
import { listEvents, ReadModels, type LogPaging } from '#projections';

export class ListEvents extends Query<Page<LogEvent>> {
  constructor(
    readonly caller: Principal,
    readonly query: LogQuery & LogPaging,
  ) {
    super();
  }
}

@QueryHandler(ListEvents)
class ListEventsHandler implements IQueryHandler<ListEvents> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, query }: ListEvents): Promise<Page<LogEvent>> {
    return listEvents(this.models, caller, query);
  }
}

export class Verify extends Query<VerifyReport> {}

@QueryHandler(Verify)
class VerifyHandler implements IQueryHandler<Verify> {
  constructor(private readonly ledger: Ledger) {}

  async execute(): Promise<VerifyReport> {
    const report = await verifyChain(this.ledger.store, this.ledger.keyring.chainKey);
    return { ok: report.faults.length === 0, ...report };
  }
}

export class Rebuild extends Command<RebuildReport> {}

@CommandHandler(Rebuild)
class RebuildHandler implements ICommandHandler<Rebuild> {
  constructor(private readonly models: ReadModels) {}

  async execute(): Promise<RebuildReport> {
    return { events: await this.models.rebuild() };
  }
}

export const AUDIT_HANDLERS = [ListEventsHandler, VerifyHandler, RebuildHandler];
