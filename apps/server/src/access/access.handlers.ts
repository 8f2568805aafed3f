import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import type { CreatedToken, CreateToken, Page, TokenSummary } from '#api';
import { EVERY_STATE, type Principal } from '#domain';
import { Ledger, parseExpiry } from '#ledger';
import { pageOfList, type Paging } from '#projections';

export class IssueToken extends Command<CreatedToken> {
  constructor(
    readonly caller: Principal,
    readonly token: CreateToken,
  ) {
    super();
  }
}

@CommandHandler(IssueToken)
class IssueTokenHandler implements ICommandHandler<IssueToken> {
  constructor(private readonly ledger: Ledger) {}

  async execute({ caller, token }: IssueToken): Promise<CreatedToken> {
    const { name, role, scope = EVERY_STATE, expires } = token;
    const expiresAt = expires === undefined ? undefined : parseExpiry(expires, this.ledger.clock());
    const grant = { name, role, scope: scope.normalize('NFC'), expiresAt };
    return { ...grant, token: await this.ledger.tokens.issue(caller, grant) };
  }
}

export class ListTokens extends Query<Page<TokenSummary>> {
  constructor(readonly paging: Paging) {
    super();
  }
}

@QueryHandler(ListTokens)
class ListTokensHandler implements IQueryHandler<ListTokens> {
  constructor(private readonly ledger: Ledger) {}

  async execute({ paging }: ListTokens): Promise<Page<TokenSummary>> {
    const tokens = await this.ledger.tokens.list();
    return pageOfList(
      tokens.map(({ hash, ...summary }) => summary),
      paging,
    );
  }
}

export class RevokeToken extends Command<void> {
  constructor(
    readonly caller: Principal,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(RevokeToken)
class RevokeTokenHandler implements ICommandHandler<RevokeToken> {
  constructor(private readonly ledger: Ledger) {}

  execute({ caller, name }: RevokeToken): Promise<void> {
    return this.ledger.tokens.revoke(caller, name);
  }
}

export const ACCESS_HANDLERS = [IssueTokenHandler, ListTokensHandler, RevokeTokenHandler];
