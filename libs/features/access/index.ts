export {
  adminAuthenticator,
  authenticate,
  issuedTokenAuthenticator,
  type Authenticator,
} from './authenticate.js';
export { isEmail, normalEmail } from './domain/email.js';
export { ACCESS_STREAM } from './domain/tokens.js';
export { redeemEngineLoginOperation } from './engine-login.js';
export { TokenExpiredError, unlessExpired } from './expiry.js';
export { accessFeature, providerHandlers } from './feature.js';
export type { FlowChecks, IdentityProvider, Person } from './identity-provider.js';
export { isSessionRevoked, sessionAuthenticator } from './sessions.js';
export { activeTokens, hashToken, newToken } from './tokens.js';
