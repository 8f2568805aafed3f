import type { CreatedToken, CreateToken, Identity, SignIn, SignInCode, TokenSummary } from '../access.js';
import type { List } from './list.js';
import type { Transport } from './transport.js';

export class AccessApi {
  constructor(private readonly transport: Transport) {}

  identity(): Promise<Identity> {
    return this.transport.json('GET', '/identity');
  }

  createSignInCode(): Promise<SignInCode> {
    return this.transport.json('POST', '/sign-in-codes');
  }

  /** Needs no token. */
  signIn(code: string): Promise<SignIn> {
    return this.transport.json('POST', '/sign-ins', { body: { code } });
  }

  createToken(token: CreateToken): Promise<CreatedToken> {
    return this.transport.json('POST', '/tokens', { body: token });
  }

  tokens(): List<TokenSummary> {
    return this.transport.list('/tokens');
  }

  revokeToken(name: string): Promise<void> {
    return this.transport.json('DELETE', `/tokens/${encodeURIComponent(name)}`);
  }
}
