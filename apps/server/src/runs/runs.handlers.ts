import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type {
  ArtifactKind,
  CallQuery,
  Page,
  RevealQuery,
  RunCall,
  RunChange,
  RunDetail,
  RunSummary,
} from '#api';
import type { Principal } from '#domain';
import { Ledger, readArtifact } from '#ledger';
import {
  findRecordedRun,
  listCalls,
  listChanges,
  listRuns,
  ReadModels,
  showRun,
  type Paging,
  type StateRequest,
} from '#projections';

export class ListRuns extends Query<Page<RunSummary>> {
  constructor(
    readonly request: StateRequest,
    readonly paging: Paging,
  ) {
    super();
  }
}

@QueryHandler(ListRuns)
class ListRunsHandler implements IQueryHandler<ListRuns> {
  constructor(private readonly models: ReadModels) {}

  execute({ request, paging }: ListRuns): Promise<Page<RunSummary>> {
    return listRuns(this.models, request, paging);
  }
}

export class ShowRun extends Query<RunDetail> {
  constructor(
    readonly caller: Principal,
    readonly id: string,
    readonly query: RevealQuery,
  ) {
    super();
  }
}

@QueryHandler(ShowRun)
class ShowRunHandler implements IQueryHandler<ShowRun> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, id, query }: ShowRun): Promise<RunDetail> {
    return showRun(this.models, caller, id, query);
  }
}

export class ListChanges extends Query<Page<RunChange>> {
  constructor(
    readonly caller: Principal,
    readonly id: string,
    readonly query: RevealQuery & Paging,
  ) {
    super();
  }
}

@QueryHandler(ListChanges)
class ListChangesHandler implements IQueryHandler<ListChanges> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, id, query }: ListChanges): Promise<Page<RunChange>> {
    return listChanges(this.models, caller, id, query);
  }
}

export class ListCalls extends Query<Page<RunCall>> {
  constructor(
    readonly caller: Principal,
    readonly id: string,
    readonly query: CallQuery & Paging,
  ) {
    super();
  }
}

@QueryHandler(ListCalls)
class ListCallsHandler implements IQueryHandler<ListCalls> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, id, query }: ListCalls): Promise<Page<RunCall>> {
    return listCalls(this.models, caller, id, query);
  }
}

export class ReadArtifact extends Query<Buffer> {
  constructor(
    readonly caller: Principal,
    readonly id: string,
    readonly kind: ArtifactKind,
  ) {
    super();
  }
}

@QueryHandler(ReadArtifact)
class ReadArtifactHandler implements IQueryHandler<ReadArtifact> {
  constructor(
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
  ) {}

  async execute({ caller, id, kind }: ReadArtifact): Promise<Buffer> {
    return readArtifact(this.ledger, caller, await findRecordedRun(this.models, caller, id), kind);
  }
}

export const RUNS_HANDLERS = [
  ListRunsHandler,
  ShowRunHandler,
  ListChangesHandler,
  ListCallsHandler,
  ReadArtifactHandler,
];
