import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import type { ImportOutcome, Page, RejectedWrite, StateOverview, StateSummary, VersionSummary } from '#api';
import { parseTime } from '#core';
import type { Principal } from '#domain';
import { importState, Ledger } from '#ledger';
import {
  exportRejectedWrite,
  exportVersion,
  listRejectedWrites,
  listStates,
  listVersions,
  overview,
  ReadModels,
  requireState,
  versionWithDigest,
  type Paging,
  type StateRequest,
} from '#projections';
import type { ImportDto, ListStatesDto } from './states.dto.js';

export class ListStates extends Query<Page<StateSummary>> {
  constructor(
    readonly caller: Principal,
    readonly query: ListStatesDto,
  ) {
    super();
  }
}

@QueryHandler(ListStates)
class ListStatesHandler implements IQueryHandler<ListStates> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, query }: ListStates): Promise<Page<StateSummary>> {
    return listStates(this.models, caller, query);
  }
}

export class GetOverview extends Query<Page<StateOverview>> {
  constructor(
    readonly caller: Principal,
    readonly paging: Paging,
  ) {
    super();
  }
}

@QueryHandler(GetOverview)
class GetOverviewHandler implements IQueryHandler<GetOverview> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, paging }: GetOverview): Promise<Page<StateOverview>> {
    return overview(this.models, caller, paging);
  }
}

export class GetState extends Query<StateSummary> {
  constructor(readonly request: StateRequest) {
    super();
  }
}

@QueryHandler(GetState)
class GetStateHandler implements IQueryHandler<GetState> {
  constructor(private readonly models: ReadModels) {}

  async execute({ request }: GetState): Promise<StateSummary> {
    return requireState(await this.models.current(), request);
  }
}

export class ListVersions extends Query<Page<VersionSummary>> {
  constructor(
    readonly request: StateRequest,
    readonly paging: Paging,
  ) {
    super();
  }
}

@QueryHandler(ListVersions)
class ListVersionsHandler implements IQueryHandler<ListVersions> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, paging }: ListVersions): Promise<Page<VersionSummary>> {
    return listVersions(this.models, request, paging);
  }
}

export class ExportVersion extends Query<Buffer> {
  constructor(
    readonly request: StateRequest,
    readonly at?: string,
  ) {
    super();
  }
}

@QueryHandler(ExportVersion)
class ExportVersionHandler implements IQueryHandler<ExportVersion> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, at }: ExportVersion): Promise<Buffer> {
    return exportVersion(this.models, request, at);
  }
}

export class ListRejectedWrites extends Query<Page<RejectedWrite>> {
  constructor(
    readonly request: StateRequest,
    readonly paging: Paging,
  ) {
    super();
  }
}

@QueryHandler(ListRejectedWrites)
class ListRejectedWritesHandler implements IQueryHandler<ListRejectedWrites> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, paging }: ListRejectedWrites): Promise<Page<RejectedWrite>> {
    return listRejectedWrites(this.models, request, paging);
  }
}

export class ExportRejectedWrite extends Query<Buffer> {
  constructor(
    readonly request: StateRequest,
    readonly number: number,
  ) {
    super();
  }
}

@QueryHandler(ExportRejectedWrite)
class ExportRejectedWriteHandler implements IQueryHandler<ExportRejectedWrite> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, number }: ExportRejectedWrite): Promise<Buffer> {
    return exportRejectedWrite(this.models, request, number);
  }
}

export class ImportState extends Command<ImportOutcome> {
  constructor(
    readonly request: StateRequest,
    readonly file: Buffer,
    readonly query: ImportDto,
  ) {
    super();
  }
}

@CommandHandler(ImportState)
class ImportStateHandler implements ICommandHandler<ImportState> {
  constructor(
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
  ) {}

  execute({ request, file, query }: ImportState): Promise<ImportOutcome> {
    const { state, caller } = request;
    const { batch, replace = false, more = false } = query;
    const time = query.time === undefined ? undefined : parseTime(query.time, this.ledger.clock());
    return importState(this.ledger, state, caller, { file, time, batch, replace, more }, (digest) =>
      versionWithDigest(this.models, state, digest),
    );
  }
}

export const STATES_HANDLERS = [
  ListStatesHandler,
  GetOverviewHandler,
  GetStateHandler,
  ListVersionsHandler,
  ExportVersionHandler,
  ListRejectedWritesHandler,
  ExportRejectedWriteHandler,
  ImportStateHandler,
];
