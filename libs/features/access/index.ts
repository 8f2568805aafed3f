export {
  adminAuthenticator,
  authenticate,
  issuedTokenAuthenticator,
  type Authenticator,
} from './authenticate.js';
export { ACCESS_STREAM } from './domain/tokens.js';
export { TokenExpiredError, unlessExpired } from './expiry.js';
export { accessFeature } from './feature.js';
export { activeTokens, hashToken, newToken } from './tokens.js';
