import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ArtifactKind, BatchReceipt, RunSession, StartRun } from '#api';
import type { Principal } from '#domain';
import { appendRecords, Ledger, startRun, storeArtifact } from '#ledger';
import { listUnrecoveredRuns, ReadModels, runWithPlan, type StateRequest } from '#projections';

export class OpenRun extends Command<RunSession> {
  constructor(
    readonly request: StateRequest,
    readonly start: StartRun,
  ) {
    super();
  }
}

@CommandHandler(OpenRun)
class OpenRunHandler implements ICommandHandler<OpenRun> {
  constructor(
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
  ) {}

  execute({ request, start }: OpenRun): Promise<RunSession> {
    return startRun(this.ledger, request.state, request.caller, start, {
      runWithPlan: (digest) => runWithPlan(this.models, digest),
      unrecoveredRuns: (state) => listUnrecoveredRuns(this.models, state),
    });
  }
}

export class AppendRecords extends Command<BatchReceipt> {
  constructor(
    readonly caller: Principal,
    readonly id: string,
    readonly batch: Buffer,
  ) {
    super();
  }
}

@CommandHandler(AppendRecords)
class AppendRecordsHandler implements ICommandHandler<AppendRecords> {
  constructor(private readonly ledger: Ledger) {}

  execute({ caller, id, batch }: AppendRecords): Promise<BatchReceipt> {
    return appendRecords(this.ledger, caller, id, batch);
  }
}

export class StoreArtifact extends Command<void> {
  constructor(
    readonly caller: Principal,
    readonly id: string,
    readonly kind: ArtifactKind,
    readonly bytes: Buffer,
  ) {
    super();
  }
}

@CommandHandler(StoreArtifact)
class StoreArtifactHandler implements ICommandHandler<StoreArtifact> {
  constructor(private readonly ledger: Ledger) {}

  execute({ caller, id, kind, bytes }: StoreArtifact): Promise<void> {
    return storeArtifact(this.ledger, caller, id, kind, bytes);
  }
}

export const RECORDING_HANDLERS = [OpenRunHandler, AppendRecordsHandler, StoreArtifactHandler];
