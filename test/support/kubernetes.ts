import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { tempDir } from './cleanup.js';
import { freePort } from './network.js';
import { Program } from './process.js';
import { requireTool } from './tools.js';
import { waitFor } from './wait.js';

export const KUBERNETES_PROGRAMS = ['etcd', 'kube-apiserver'];

function startServer(program: string, directory: string, flags: Record<string, string | number>): void {
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  new Program([requireTool(program)], { cwd: directory, env: { HOME: directory } }).spawn(args, {
    server: true,
  });
}

/** A real kube-apiserver and its etcd, on loopback. There are no controllers: a test plays their part with `patch`. */
export class Kubernetes {
  private readonly token = randomBytes(16).toString('hex');
  private readonly certificate: string;

  private constructor(
    private readonly url: string,
    directory: string,
  ) {
    this.certificate = join(directory, 'certs/apiserver.crt');
  }

  static async start(): Promise<Kubernetes> {
    const directory = tempDir('kubernetes');
    const [clients, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    const port = await freePort();
    const cluster = new Kubernetes(`https://127.0.0.1:${port}`, directory);
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    writeFileSync(join(directory, 'accounts.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
    writeFileSync(join(directory, 'tokens.csv'), `${cluster.token},admin,1,system:masters\n`);

    startServer('etcd', directory, {
      'data-dir': 'etcd',
      'listen-client-urls': clients,
      'advertise-client-urls': clients,
      'listen-peer-urls': peers,
      'initial-advertise-peer-urls': peers,
      'initial-cluster': `default=${peers}`,
    });
    startServer('kube-apiserver', directory, {
      'etcd-servers': clients,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'secure-port': port,
      'cert-dir': 'certs',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      'service-account-issuer': cluster.url,
      'service-cluster-ip-range': '10.96.0.0/24',
    });
    const answers = async (path: string) =>
      existsSync(cluster.certificate) && (await cluster.get(path).catch(() => undefined));
    await waitFor(
      'the Kubernetes API',
      async () => (await answers('/readyz')) && answers('/api/v1/namespaces/default'),
      120_000,
    );
    return cluster;
  }

  provider(): string {
    return `provider "kubernetes" {
  host                   = "${this.url}"
  token                  = "${this.token}"
  cluster_ca_certificate = file(${JSON.stringify(this.certificate)})
}
`;
  }

  /** The text of the answer; undefined if there is no such object. */
  get(path: string): Promise<string | undefined> {
    return this.send('GET', path);
  }

  async patch(path: string, changes: object): Promise<void> {
    if (!(await this.send('PATCH', path, JSON.stringify(changes)))) throw new Error(`There is no ${path}.`);
  }

  private send(method: string, path: string, body?: string): Promise<string | undefined> {
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/merge-patch+json' };
    return new Promise((resolve, reject) => {
      request(this.url + path, { method, headers, ca: readFileSync(this.certificate) }, (response) => {
        text(response).then((answer) => {
          if (response.statusCode === 200) resolve(answer);
          else if (response.statusCode === 404) resolve(undefined);
          else reject(new Error(`${path} answered ${response.statusCode}: ${answer}`));
        }, reject);
      })
        .on('error', reject)
        .end(body);
    });
  }
}
