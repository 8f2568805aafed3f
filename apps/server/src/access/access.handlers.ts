import type { CreatedToken, CreateToken, Page, TokenSummary } from '#contract';
import { EVERY_STATE, type Principal } from '#core';
import { parseExpiry } from '#ledger';
import { pageOfList, type Paging } from '#projections';
import { defineCommand, defineQuery } from '../messages.js';

export const IssueToken = defineCommand(
  async ({ ledger }, caller: Principal, token: CreateToken): Promise<CreatedToken> => {
    const { name, role, scope = EVERY_STATE, expires } = token;
    const expiresAt = expires === undefined ? undefined : parseExpiry(expires, ledger.clock());
    const grant = { name, role, scope: scope.normalize('NFC'), expiresAt };
    return { ...grant, token: await ledger.tokens.issue(caller, grant) };
  },
);

export const ListTokens = defineQuery(async ({ ledger }, paging: Paging): Promise<Page<TokenSummary>> => {
  const tokens = await ledger.tokens.list();
  return pageOfList(
    tokens.map(({ hash, ...summary }) => summary),
    paging,
  );
});

export const RevokeToken = defineCommand(({ ledger }, caller: Principal, name: string): Promise<void> =>
  ledger.tokens.revoke(caller, name),
);
