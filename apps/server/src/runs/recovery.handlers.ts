import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import type { BatchReceipt, Page, RecoverRun, RecoveryReport, UnrecoveredRun } from '#api';
import type { Principal } from '#domain';
import { Ledger, previewRecovery, recoverRun, uploadSpool } from '#ledger';
import { findRecordedRun, listUnrecoveredRuns, ReadModels, reportRecovery } from '#projections';

export class ListUnrecoveredRuns extends Query<Page<UnrecoveredRun>> {
  constructor(readonly state: string) {
    super();
  }
}

@QueryHandler(ListUnrecoveredRuns)
class ListUnrecoveredRunsHandler implements IQueryHandler<ListUnrecoveredRuns> {
  constructor(private readonly models: ReadModels) {}

  async execute({ state }: ListUnrecoveredRuns): Promise<Page<UnrecoveredRun>> {
    return { items: await listUnrecoveredRuns(this.models, state), nextCursor: null };
  }
}

export class PreviewRecovery extends Query<RecoveryReport> {
  constructor(
    readonly caller: Principal,
    readonly id: string,
  ) {
    super();
  }
}

@QueryHandler(PreviewRecovery)
class PreviewRecoveryHandler implements IQueryHandler<PreviewRecovery> {
  constructor(
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
  ) {}

  async execute({ caller, id }: PreviewRecovery): Promise<RecoveryReport> {
    const run = await findRecordedRun(this.models, caller, id);
    return reportRecovery(this.models, caller, await previewRecovery(this.ledger, run));
  }
}

export class Recover extends Command<RecoveryReport> {
  constructor(
    readonly caller: Principal,
    readonly id: string,
    readonly request: RecoverRun,
  ) {
    super();
  }
}

@CommandHandler(Recover)
class RecoverHandler implements ICommandHandler<Recover> {
  constructor(
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
  ) {}

  async execute({ caller, id, request }: Recover): Promise<RecoveryReport> {
    const run = await findRecordedRun(this.models, caller, id);
    return reportRecovery(this.models, caller, await recoverRun(this.ledger, caller, run, request));
  }
}

export class UploadSpool extends Command<BatchReceipt> {
  constructor(
    readonly caller: Principal,
    readonly id: string,
    readonly spool: Buffer,
  ) {
    super();
  }
}

@CommandHandler(UploadSpool)
class UploadSpoolHandler implements ICommandHandler<UploadSpool> {
  constructor(
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
  ) {}

  async execute({ caller, id, spool }: UploadSpool): Promise<BatchReceipt> {
    return uploadSpool(this.ledger, caller, await findRecordedRun(this.models, caller, id), spool);
  }
}

export const RECOVERY_HANDLERS = [
  ListUnrecoveredRunsHandler,
  PreviewRecoveryHandler,
  RecoverHandler,
  UploadSpoolHandler,
];
