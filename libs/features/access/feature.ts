import { handleCommand, handleQuery, pageOfList, type Feature, type Handler } from '#bus';
import { accessOperations, adminOperations, sessionOperations, type Identity } from '#contract';
import { grantsOf, storedGrants, type Principal } from '#core';
import { createToken, refuseNameOfPerson } from './create-token.js';
import { keysFormat } from './domain/keys.js';
import { sessionFormat } from './domain/sessions.js';
import { accessFormat } from './domain/tokens.js';
import { approveEngineLogin, redeemEngineLogin, redeemEngineLoginOperation } from './engine-login.js';
import { required, type IdentityProvider } from './identity-provider.js';
import { listSessions, OF_SESSIONS } from './list-sessions.js';
import { sessionsProjection } from './projection.js';
import { rotateMasterKey } from './rotate-master-key.js';
import { revokeSession, signOut } from './sessions.js';
import { offerSignIn, redeemSignIn } from './sign-in.js';
import { beginSso, finishSso } from './sso.js';
import { beginLogin, claimLogin } from './terminal-login.js';
import { activeTokens, revokeToken } from './tokens.js';

const FROM_STREAMS = { fromStreams: true } as const;

function identityOf(caller: Principal): Identity {
  const { actor, session } = caller;
  const grants = grantsOf(caller);
  return { actor, ...storedGrants(grants), grants, session };
}

/** Tokens, sessions, and the master key. */
export const accessFeature: Feature = {
  formats: [accessFormat, sessionFormat, keysFormat],
  projections: [sessionsProjection],
  handlers: [
    handleQuery(accessOperations.identity, ({ caller }) => identityOf(caller), FROM_STREAMS),
    handleQuery(
      accessOperations.listTokens,
      async (reader, paging) =>
        pageOfList(
          (await reader.inspect(activeTokens)).map(({ hash, ...token }) => ({
            ...token,
            grants: grantsOf(token),
          })),
          paging,
        ),
      FROM_STREAMS,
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
    handleCommand(sessionOperations.claimLogin, ({ ledger }, { deviceCode }) =>
      claimLogin(ledger, deviceCode),
    ),
    handleCommand(sessionOperations.approveEngineLogin, ({ ledger, caller, token = '' }, request) =>
      approveEngineLogin(ledger, caller, token, request),
    ),
    handleCommand(redeemEngineLoginOperation, ({ ledger }, proof) => redeemEngineLogin(ledger, proof)),
    handleQuery(sessionOperations.listSessions, listSessions, OF_SESSIONS),
    handleCommand(sessionOperations.revokeSession, ({ ledger, caller }, { session }) =>
      revokeSession(ledger, caller, session),
    ),
    handleCommand(sessionOperations.signOut, ({ ledger, caller }) => signOut(ledger, caller)),
    handleCommand(adminOperations.rotateMasterKey, async ({ ledger, caller }) => ({
      rewrapped: await rotateMasterKey(ledger, caller),
    })),
  ],
};

/** The operations that depend on which identity provider a server has, if any. */
export function providerHandlers(provider: IdentityProvider | undefined): Handler[] {
  return [
    handleCommand(accessOperations.createToken, ({ ledger, caller }, request) => {
      if (provider) refuseNameOfPerson(request.name);
      return createToken(ledger, caller, request);
    }),
    handleQuery(sessionOperations.ssoStatus, () => ({ enabled: provider !== undefined }), FROM_STREAMS),
    handleCommand(sessionOperations.beginSso, ({ ledger }, { userCode }) =>
      beginSso(ledger, required(provider), userCode),
    ),
    handleCommand(sessionOperations.finishSso, ({ ledger }, request) =>
      finishSso(ledger, required(provider), request),
    ),
    handleCommand(sessionOperations.beginLogin, ({ ledger }, { who }) =>
      beginLogin(ledger, required(provider), who),
    ),
  ];
}
