import { Body, Delete, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { CreatedToken, Identity, Page, TokenSummary } from '#contract';
import type { Principal } from '#core';
import { Caller, NeedsAnyToken, NeedsWholeStore } from '../http/access.guard.js';
import { ApiController, Returns, ReturnsNothing, ReturnsPage } from '../http/openapi.js';
import { PageDto } from '../http/validation.js';
import { CreateTokenDto } from './access.dto.js';
import { IssueToken, ListTokens, RevokeToken } from './access.handlers.js';

@ApiController('access')
export class AccessController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Get('identity')
  @NeedsAnyToken()
  @Returns('Identity', 'Who the token is, and what it may do')
  identity(@Caller() { actor, role, scope }: Principal): Identity {
    return { actor, role, scope };
  }

  @Post('tokens')
  @NeedsWholeStore('administer')
  @Returns('CreatedToken', 'Issue a token')
  createToken(@Caller() caller: Principal, @Body() token: CreateTokenDto): Promise<CreatedToken> {
    return this.commands.execute(new IssueToken(caller, token));
  }

  @Get('tokens')
  @NeedsWholeStore('administer')
  @ReturnsPage('TokenSummary', 'The tokens that have not been revoked')
  listTokens(@Query() paging: PageDto): Promise<Page<TokenSummary>> {
    return this.queries.execute(new ListTokens(paging));
  }

  @Delete('tokens/:name')
  @NeedsWholeStore('administer')
  @HttpCode(204)
  @ReturnsNothing('Revoke a token')
  revokeToken(@Caller() caller: Principal, @Param('name') name: string): Promise<void> {
    return this.commands.execute(new RevokeToken(caller, name));
  }
}
