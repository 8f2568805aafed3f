import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import type { LogEvent, LogQuery, Page, RebuildReport, VerifyQuery, VerifyReport } from '#api';
import type { Principal } from '#domain';
import { parseCheckpoint } from '#event-store';
import { Ledger, statesWithLostKeys } from '#ledger';
import { listEvents, ReadModels, type LogPaging } from '#projections';
import { verifyLog } from './verify-log.js';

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

export class Verify extends Query<VerifyReport> {
  constructor(readonly query: VerifyQuery) {
    super();
  }
}

@QueryHandler(Verify)
class VerifyHandler implements IQueryHandler<Verify> {
  constructor(private readonly ledger: Ledger) {}

  async execute({ query: { checkpoint } }: Verify): Promise<VerifyReport> {
    const earlier = checkpoint === undefined ? undefined : parseCheckpoint(checkpoint);
    const report = await verifyLog(this.ledger.store, this.ledger.keyring.chainKey, earlier);
    if (!report.ok) return report;
    const faults = await statesWithLostKeys(this.ledger);
    return { ...report, ok: faults.length === 0, faults };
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
