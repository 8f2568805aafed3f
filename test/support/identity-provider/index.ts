import { join } from 'node:path';
import { tempDir } from '../cleanup.js';
import { type Cli, Ledger, PROJECT_ROOT } from '../ledger.js';
import { type Env, type Finished, Program, type RunningProcess } from '../process.js';
import { tempFile } from '../states.js';

export const CLIENT_SECRET = 'CANARY-client-secret';
const MAX_REDIRECTS = 10;

const ACCOUNTS = {
  alice: { email: 'Alice@Example.com', email_verified: true, groups: ['developers', 'on-call'] },
  bob: { email: 'bob@example.com', email_verified: true, groups: ['on-call'] },
  root: { email: 'root@example.com', email_verified: true, groups: ['platform'] },
  unverified: { email: 'root@example.com', email_verified: false, groups: ['platform'] },
  nameless: { groups: ['platform'] },
  stranger: { email: 'stranger@example.com', email_verified: true, groups: ['sales'] },
};

/** `cancel` is no account, and is denied by the provider. */
export type Account = keyof typeof ACCOUNTS | 'cancel';

const signInFile = (issuer: string, url: string): string => `sign_in:
  issuer: ${issuer}
  client_id: tfledger
  url: ${url}
  scopes: [groups]
  rules:
    - { claims: { groups: developers }, role: writer, scope: dev/* }
    - { claims: { groups: on-call }, role: reader, scope: prod/* }
    - { claims: { groups: platform }, role: admin, scope: '*' }
`;

/** A ledger whose people sign in at the real oidc-provider. */
export class SsoLedger {
  private constructor(
    readonly ledger: Ledger,
    readonly issuer: string,
    readonly provider: RunningProcess,
  ) {}

  static async start(settings: Env = {}): Promise<SsoLedger> {
    // Each must know the other's URL, so the ledger starts twice.
    const ledger = await Ledger.start(settings);
    const client = {
      ...{ client_id: 'tfledger', client_secret: CLIENT_SECRET },
      redirect_uris: [`${ledger.url}/ui/callback`],
    };
    const env = { PROVIDER_SETTINGS: JSON.stringify({ accounts: ACCOUNTS, clients: [client] }) };
    const main = join(PROJECT_ROOT, 'test/support/identity-provider/main.js');
    const provider = new Program([process.execPath, main], { env }).spawn([], { server: true });
    const issuer = (await provider.waitForOutput(/^Listening on (\S+)\n/m))[1]!;
    ledger.env.TFLEDGER_OIDC_FILE = tempFile('oidc.yaml', signInFile(issuer, ledger.url));
    ledger.env.TFLEDGER_OIDC_CLIENT_SECRET = CLIENT_SECRET;
    await ledger.restart();
    return new SsoLedger(ledger, issuer, provider);
  }

  /** Does at the provider what a browser would, and returns what the page would then post. */
  async visit(account: Account, userCode?: string): Promise<{ flow: string; response: string }> {
    const begun = await this.ledger.api('/sso/flows', { body: { userCode }, token: null });
    const cookies = new Map<string, string>();
    let url = new URL(begun.url);
    for (let hop = 0; hop < MAX_REDIRECTS && url.origin === this.issuer; hop++) {
      if (url.pathname.startsWith('/interaction/')) url.searchParams.set('account', account);
      const headers = { cookie: [...cookies.values()].join('; ') };
      const answer = await fetch(url, { redirect: 'manual', headers });
      for (const cookie of answer.headers.getSetCookie())
        cookies.set(cookie.split('=')[0]!, cookie.split(';')[0]!);
      const next = answer.headers.get('location');
      if (!next) throw new Error(`The provider answered ${answer.status}: ${await answer.text()}`);
      url = new URL(next, url);
    }
    return { flow: begun.flow, response: url.search };
  }

  /** The token of a new browser session. */
  async signIn(account: Account): Promise<string> {
    return (await this.ledger.api('/sso/sessions', { body: await this.visit(account), token: null })).token;
  }

  /** The CLI on a machine that has no token. */
  newMachine(cli: Cli = this.ledger.cli): Cli {
    const secrets = { TFLEDGER_TOKEN: undefined, TF_HTTP_PASSWORD: undefined };
    return cli.with({ env: { ...secrets, HOME: tempDir('home'), USER: 'dev' } });
  }

  async startLogin(cli: Cli): Promise<{ command: RunningProcess; link: string; code: string }> {
    const command = cli.spawn(['login', '--no-open']);
    const [, link, code] = await command.waitForOutput(/Open (\S+) .* code (\S+)\n/);
    return { command, link: link!, code: code! };
  }

  async login(cli: Cli, account: Account): Promise<Finished> {
    const { command, code } = await this.startLogin(cli);
    await this.ledger.api('/sso/sessions', { body: await this.visit(account, code), token: null });
    return command.finished;
  }
}
