import { handleCommand, handleQuery, pageOfList, type Feature } from '#bus';
import { accessOperations, adminOperations } from '#contract';
import { EVERY_STATE } from '#core';
import { keysFormat } from './domain/keys.js';
import { accessFormat } from './domain/tokens.js';
import { parseExpiry } from './expiry.js';
import { rotateMasterKey } from './rotate-master-key.js';
import { offerSignIn, redeemSignIn } from './sign-in.js';
import { activeTokens, issueToken, revokeToken } from './tokens.js';

/** Tokens, signing in, and the master key. */
export const accessFeature: Feature = {
  formats: [accessFormat, keysFormat],
  handlers: [
    handleQuery(accessOperations.identity, ({ caller: { actor, role, scope } }) => ({ actor, role, scope }), {
      fromStreams: true,
    }),
    handleCommand(
      accessOperations.createToken,
      async ({ ledger, caller }, { name, role, scope = EVERY_STATE, expires }) => {
        const expiresAt = expires === undefined ? undefined : parseExpiry(expires, ledger.clock());
        const grant = { name, role, scope: scope.normalize('NFC'), expiresAt };
        return { ...grant, token: await issueToken(ledger, caller, grant) };
      },
    ),
    handleQuery(
      accessOperations.listTokens,
      async (reader, paging) =>
        pageOfList(
          (await reader.inspect(activeTokens)).map(({ hash, ...summary }) => summary),
          paging,
        ),
      { fromStreams: true },
    ),
    handleCommand(accessOperations.revokeToken, ({ ledger, caller }, { name }) =>
      revokeToken(ledger, caller, name),
    ),
    handleCommand(accessOperations.createSignInCode, ({ ledger, caller, token = '' }) =>
      offerSignIn(ledger, caller, token),
    ),
    handleCommand(accessOperations.signIn, async ({ ledger }, { code }) => ({
      token: await redeemSignIn(ledger, code),
    })),
    handleCommand(adminOperations.rotateMasterKey, async ({ ledger, caller }) => ({
      rewrapped: await rotateMasterKey(ledger, caller),
    })),
  ],
};
