import {
  Ledger,
  backendEnv,
  describeEachEngine,
  describeWithTools,
  freePort,
  type Env,
  Program,
  PROJECT_ROOT,
  stateOf,
  tempFile,
} from '../support/index.js';
import { AUDIENCE, OidcIssuer } from '../support/oidc-issuer.js';
import { PROXIED_HOST, startHttpProxy, startSocksProxy, startTlsFront } from '../support/proxies.js';

const MAIN = { 'main.tf': 'resource "random_pet" "a" {}' };
const seen: string[] = [];

let ledger: Ledger;
let issuer: OidcIssuer;
let proxy: string;
let plainUrl: string;
let secureUrl: string;
let certificates: Env;

/** In a process of its own, because jest cannot load the library. */
async function selfSigned(...hosts: string[]): Promise<{ cert: string; key: string }[]> {
  const script = `const { selfSigned } = await import('./dist/libs/recorder/src/tap/providers/self-signed.js');
    console.log(JSON.stringify(await Promise.all(${JSON.stringify(hosts)}.map(selfSigned))));`;
  const node = new Program([process.execPath, '--input-type=module', '-e'], { cwd: PROJECT_ROOT });
  return JSON.parse((await node.run([script])).stdout);
}

beforeAll(async () => {
  issuer = await OidcIssuer.start();
  issuer.jobClaims = { repository_id: '74' };
  const rules = [{ claims: { repository_id: 74 }, role: 'reader', scope: '*' }];
  const trust = JSON.stringify({
    issuers: [{ name: 'github', issuer: issuer.url, audience: AUDIENCE, rules }],
  });
  ledger = await Ledger.start({ TFLEDGER_OIDC_FILE: tempFile('oidc.yaml', trust) });
  const port = Number(new URL(ledger.url).port);
  const [server, client] = await selfSigned(PROXIED_HOST, 'client');
  proxy = `user:p%40ss@127.0.0.1:${await startHttpProxy('user:p@ss', seen)}`;
  plainUrl = `http://${PROXIED_HOST}:${port}`;
  secureUrl = `https://${PROXIED_HOST}:${await startTlsFront(port, { ...server, ca: client!.cert, requestCert: true })}`;
  certificates = {
    TF_HTTP_CLIENT_CA_CERTIFICATE_PEM: server!.cert,
    TF_HTTP_CLIENT_CERTIFICATE_PEM: client!.cert,
    TF_HTTP_CLIENT_PRIVATE_KEY_PEM: client!.key,
  };
});
beforeEach(() => void (seen.length = 0));

const secure = (): Env => ({ TFLEDGER_URL: secureUrl, HTTPS_PROXY: `http://${proxy}`, ...certificates });

describeEachEngine('behind a proxy and mutual TLS', (engine) => {
  it("an apply is recorded with the engine's own settings", async () => {
    const workspace = ledger.workspace(engine, engine, MAIN, {
      ...secure(),
      ...backendEnv(`${secureUrl}/state/${engine}`, ledger.token),
    });
    await ledger.cliIn(workspace).run(['apply', '--yes']);
    await workspace.run(['plan', '-detailed-exitcode']);
    expect(await ledger.cli.json(['versions', '--state', engine])).toMatchObject([{ objects: 1 }]);
  });
});

describeWithTools(['terraform'], 'the CLI and the engine', () => {
  async function reachWithBoth(env: Env) {
    const workspace = ledger.workspace(
      'terraform',
      'both',
      {},
      { ...env, ...backendEnv(`${env.TFLEDGER_URL ?? ledger.url}/state/both`, ledger.token) },
    );
    await workspace.init();
    await ledger.cliIn(workspace).run(['states']);
  }

  it('take a proxy without a scheme from a variable in lower case', async () => {
    await reachWithBoth({
      TFLEDGER_URL: plainUrl,
      http_proxy: proxy,
      no_proxy: `.${PROXIED_HOST},${PROXIED_HOST}:1`,
    });
    expect(seen).toEqual(
      expect.arrayContaining([`GET ${plainUrl}/state/both`, expect.stringContaining('/api/v1/states')]),
    );
  });

  it('let a SOCKS proxy resolve the name', async () => {
    await expect(
      reachWithBoth({ ...secure(), HTTPS_PROXY: `socks5://127.0.0.1:${await startSocksProxy()}` }),
    ).resolves.toBeUndefined();
  });

  it('never send loopback to the proxy', async () => {
    await reachWithBoth({ HTTP_PROXY: proxy });
    expect(seen).toEqual([]);
  });
});

describe('behind a proxy, the CLI', () => {
  it("asks for GitHub's token and follows events", async () => {
    await ledger.writeState('followed', stateOf(1, {}));
    const endpoint = issuer.githubEnv.ACTIONS_ID_TOKEN_REQUEST_URL!.replace('127.0.0.1', PROXIED_HOST);
    const env = {
      ...secure(),
      ...issuer.githubEnv,
      ACTIONS_ID_TOKEN_REQUEST_URL: endpoint,
      HTTP_PROXY: proxy,
      TFLEDGER_TOKEN: undefined,
      TFLEDGER_OIDC_AUDIENCE: AUDIENCE,
    };
    const log = ledger.cli.spawn(['log', '--follow', '--state', 'followed'], { env });
    await log.waitForOutput(/StateWritten/);
    await ledger.writeState('followed', stateOf(2, {}));
    await log.waitForOutput(/StateWritten[^]*StateWritten/);
    expect(seen[0]).toContain(`GET ${endpoint}`);
  });

  it('says which setting is wrong, and shows no password', async () => {
    const noClient = { TF_HTTP_CLIENT_CERTIFICATE_PEM: '', TF_HTTP_CLIENT_PRIVATE_KEY_PEM: '' };
    const wrongPassword = proxy.replace('ss@', 'sss@');
    const cases: [Env, RegExp][] = [
      [{ HTTPS_PROXY: wrongPassword }, /The proxy at 127.0.0.1:\d+ .* 407/],
      [{ TFLEDGER_URL: plainUrl, HTTP_PROXY: wrongPassword }, /The proxy at .* 407/],
      [{ HTTPS_PROXY: `127.0.0.1:${await freePort()}` }, /The proxy at .*ECONNREFUSED[^]*NO_PROXY/],
      [{ TF_HTTP_CLIENT_CA_CERTIFICATE_PEM: '' }, /certificate is refused.*TF_HTTP_CLIENT_CA/],
      [{ TF_HTTP_CLIENT_CA_CERTIFICATE_PEM: 'ca.pem' }, /CA_CERTIFICATE_PEM cannot be used[^]*not its path/],
      [{ TF_HTTP_CLIENT_PRIVATE_KEY_PEM: '' }, /only one is set/],
      [noClient, /wants a client certificate/],
    ];
    for (const [env, message] of cases) {
      const result = await ledger.cli.attempt(['states'], { env: { ...secure(), ...env } });
      expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
      expect(result.stderr).not.toMatch(/p(%40|@)ss/);
    }
  });
});
