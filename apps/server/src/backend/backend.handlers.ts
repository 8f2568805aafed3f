import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import { may, StateLockedError } from '#domain';
import { deleteState, explainRunLock, Ledger, lockState, readState, unlockState, writeState } from '#ledger';
import { hashed, type HashedBytes } from '#payloads';
import { outputsOnlyState, ReadModels, type StateRequest } from '#projections';
import { lockInfoOf, lockRequestOf, type LockInfoDto } from './lock-info.js';

/** The holder's lock info if the state is someone else's; undefined on success. */
export type LockConflict = LockInfoDto | undefined;

async function conflictOf(
  ledger: Ledger,
  state: string,
  attempt: () => Promise<void>,
): Promise<LockConflict> {
  try {
    await attempt();
    return undefined;
  } catch (error) {
    if (!(error instanceof StateLockedError)) throw error;
    const { lock } = error;
    const note = lock.note && (await ledger.vaults.get(lock.note)).toString();
    return lockInfoOf(state, lock, lock.runId ? await explainRunLock(ledger, lock.runId) : note);
  }
}

export class ReadState extends Query<HashedBytes | undefined> {
  constructor(readonly request: StateRequest) {
    super();
  }
}

@QueryHandler(ReadState)
class ReadStateHandler implements IQueryHandler<ReadState> {
  constructor(
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
  ) {}

  async execute({ request }: ReadState): Promise<HashedBytes | undefined> {
    if (may(request.caller, 'read-raw')) return readState(this.ledger, request.state, request.caller);
    const outputs = await outputsOnlyState(this.models, request);
    return outputs && hashed(outputs);
  }
}

export class WriteState extends Command<void> {
  constructor(
    readonly request: StateRequest,
    readonly upload: HashedBytes,
    readonly lockId?: string,
  ) {
    super();
  }
}

@CommandHandler(WriteState)
class WriteStateHandler implements ICommandHandler<WriteState> {
  constructor(private readonly ledger: Ledger) {}

  execute({ request, upload, lockId }: WriteState): Promise<void> {
    return writeState(this.ledger, request.state, request.caller, upload, lockId);
  }
}

export class DeleteState extends Command<void> {
  constructor(
    readonly request: StateRequest,
    readonly lockId?: string,
  ) {
    super();
  }
}

@CommandHandler(DeleteState)
class DeleteStateHandler implements ICommandHandler<DeleteState> {
  constructor(private readonly ledger: Ledger) {}

  execute({ request, lockId }: DeleteState): Promise<void> {
    return deleteState(this.ledger, request.state, request.caller, lockId);
  }
}

export class LockState extends Command<LockConflict> {
  constructor(
    readonly request: StateRequest,
    readonly info: LockInfoDto,
  ) {
    super();
  }
}

@CommandHandler(LockState)
class LockStateHandler implements ICommandHandler<LockState> {
  constructor(private readonly ledger: Ledger) {}

  execute({ request: { state, caller }, info }: LockState): Promise<LockConflict> {
    return conflictOf(this.ledger, state, () => lockState(this.ledger, state, caller, lockRequestOf(info)));
  }
}

export class UnlockState extends Command<LockConflict> {
  constructor(
    readonly request: StateRequest,
    readonly info: LockInfoDto,
  ) {
    super();
  }
}

@CommandHandler(UnlockState)
class UnlockStateHandler implements ICommandHandler<UnlockState> {
  constructor(private readonly ledger: Ledger) {}

  execute({ request: { state, caller }, info }: UnlockState): Promise<LockConflict> {
    // An ordinary unlock repeats the whole lock info. Forcing, Terraform sends none and OpenTofu only the ID.
    const unlock = { lockId: info.ID || undefined, force: !info.ID || !(info.Operation || info.Who) };
    return conflictOf(this.ledger, state, () => unlockState(this.ledger, state, caller, unlock));
  }
}

export const BACKEND_HANDLERS = [
  ReadStateHandler,
  WriteStateHandler,
  DeleteStateHandler,
  LockStateHandler,
  UnlockStateHandler,
];
