import type { Readable } from 'node:stream';
import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import type { PurgeReport, RotationReport } from '#api';
import type { Principal } from '#domain';
import { createBackup } from '#event-store';
import { Ledger, purgeState, rotateMasterKey } from '#ledger';
import { ReadModels, type StateRequest } from '#projections';

export class Backup extends Query<Readable> {}

@QueryHandler(Backup)
class BackupHandler implements IQueryHandler<Backup> {
  constructor(private readonly ledger: Ledger) {}

  execute(): Promise<Readable> {
    return Promise.resolve(createBackup(this.ledger.store));
  }
}

export class RotateMasterKey extends Command<RotationReport> {
  constructor(readonly caller: Principal) {
    super();
  }
}

@CommandHandler(RotateMasterKey)
class RotateMasterKeyHandler implements ICommandHandler<RotateMasterKey> {
  constructor(private readonly ledger: Ledger) {}

  async execute({ caller }: RotateMasterKey): Promise<RotationReport> {
    return { rewrapped: await rotateMasterKey(this.ledger, caller) };
  }
}

export class PurgeState extends Command<PurgeReport> {
  constructor(readonly request: StateRequest) {
    super();
  }
}

@CommandHandler(PurgeState)
class PurgeStateHandler implements ICommandHandler<PurgeState> {
  constructor(private readonly models: ReadModels) {}

  async execute({ request: { state, caller } }: PurgeState): Promise<PurgeReport> {
    const versions = await purgeState(this.models.ledger, state, caller);
    // A server that the CLI started for this command would otherwise stop with the rows still there.
    await this.models.current();
    return { state, versions };
  }
}

export const ADMIN_HANDLERS = [BackupHandler, RotateMasterKeyHandler, PurgeStateHandler];
