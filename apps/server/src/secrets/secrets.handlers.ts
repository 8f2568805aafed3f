import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { Page, SecretPlace, SecretSummary } from '#api';
import type { Principal } from '#domain';
import { Reactors } from '#ledger';
import {
  findRecordedRun,
  listSecrets,
  pageOfList,
  ReadModels,
  SECRETS_REACTOR,
  unwrittenSecrets,
  type Paging,
  type StateRequest,
} from '#projections';
import type { SecretsDto } from './secrets.dto.js';

export class ListSecrets extends Query<Page<SecretSummary>> {
  constructor(
    readonly request: StateRequest,
    readonly query: SecretsDto,
  ) {
    super();
  }
}

@QueryHandler(ListSecrets)
class ListSecretsHandler implements IQueryHandler<ListSecrets> {
  constructor(
    private readonly models: ReadModels,
    private readonly reactors: Reactors,
  ) {}

  async execute({ request, query }: ListSecrets): Promise<Page<SecretSummary>> {
    await this.reactors.catchUp(SECRETS_REACTOR);
    return listSecrets(this.models, request, query);
  }
}

export class ListUnwrittenSecrets extends Query<Page<SecretPlace>> {
  constructor(
    readonly caller: Principal,
    readonly runId: string,
    readonly paging: Paging,
  ) {
    super();
  }
}

@QueryHandler(ListUnwrittenSecrets)
class ListUnwrittenSecretsHandler implements IQueryHandler<ListUnwrittenSecrets> {
  constructor(
    private readonly models: ReadModels,
    private readonly reactors: Reactors,
  ) {}

  async execute({ caller, runId, paging }: ListUnwrittenSecrets): Promise<Page<SecretPlace>> {
    const run = await findRecordedRun(this.models, caller, runId);
    await this.reactors.catchUp(SECRETS_REACTOR);
    return pageOfList(await unwrittenSecrets(this.models, run), paging);
  }
}

export const SECRETS_HANDLERS = [ListSecretsHandler, ListUnwrittenSecretsHandler];
