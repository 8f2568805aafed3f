import { createHash, randomUUID } from 'node:crypto';
import { type OutgoingHttpHeaders, request } from 'node:http';
import { fileURLToPath } from 'node:url';
import { type Ledger, Program, waitFor } from '../../test/support/index.js';
import { timeMs } from './measure.js';

export const STATE = 'bench';
const SETTLE_TIMEOUT_MS = 1_800_000;

/** Speaks the http backend protocol as an engine does, and says how long each call took. */
export class Backend {
  constructor(
    readonly address: string,
    private readonly password = '',
  ) {}

  static of(ledger: Ledger, state = STATE): Backend {
    return new Backend(`${ledger.url}/state/${state}`, ledger.token);
  }

  /** A process of its own that keeps a state in memory and does nothing else. */
  static async bare(): Promise<Backend> {
    const script = fileURLToPath(new URL('bare-server.js', import.meta.url));
    const server = new Program([process.execPath, script]).spawn([], { server: true });
    const [, url] = await server.waitForOutput(/^(http:\S+)\n/);
    return new Backend(`${url}/state/${STATE}`);
  }

  /** For set-up, which need not spend time on a checksum. */
  async write(state: Buffer): Promise<void> {
    await this.send('POST', state);
  }

  timeWrite(state: Buffer): Promise<number> {
    const headers = { 'content-md5': createHash('md5').update(state).digest('base64') };
    return timeMs(() => this.send('POST', state, headers));
  }

  /** Ends with a string, as the PostgreSQL client does, and checks it off the clock. */
  async timeRead(expected: Buffer): Promise<number> {
    let text = '';
    const ms = await timeMs(async () => (text = (await this.send('GET')).toString()));
    if (!expected.equals(Buffer.from(text))) throw new Error(`${this.address} returned other bytes`);
    return ms;
  }

  /** Unlocks again, off the clock. */
  async timeLock(): Promise<number> {
    const info = { ID: randomUUID(), Operation: 'OperationTypePlan', Who: 'bench', Created: new Date() };
    const body = Buffer.from(JSON.stringify(info));
    const ms = await timeMs(() => this.send('LOCK', body));
    await this.send('UNLOCK', body);
    return ms;
  }

  private send(method: string, body?: Buffer, extraHeaders?: OutgoingHttpHeaders): Promise<Buffer> {
    const headers = { ...(body && { 'content-type': 'application/json' }), ...extraHeaders };
    return new Promise((resolve, reject) => {
      const options = { method, headers, auth: `bench:${this.password}`, agent: false };
      const sent = request(this.address, options, (response) => {
        const chunks: Buffer[] = [];
        response.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', reject);
        response.on('end', () => {
          if (response.statusCode === 200) resolve(Buffer.concat(chunks));
          else reject(new Error(`${method} answered ${response.statusCode}: ${Buffer.concat(chunks)}`));
        });
      });
      sent.on('error', reject).end(body);
    });
  }
}

/** Waits until the read models and the reactors have every write, so that their work is on no peer's clock. */
export async function settle(ledger: Ledger, state = STATE): Promise<void> {
  // Each query waits for its reactor. Finding nothing, it leaves the server's caches cold.
  for (const query of ['secrets?undetectable=true&limit=1', 'drift?limit=1']) {
    const path = `/api/v1/states/${state}/${query}`;
    const answers = async (): Promise<boolean> => {
      const response = await ledger.fetch(path);
      const body = await response.text();
      if (!response.ok && response.status !== 503)
        throw new Error(`${path} answered ${response.status}: ${body}`);
      return response.ok;
    };
    await waitFor('the read models', answers, SETTLE_TIMEOUT_MS);
  }
}

/** Restarts the server, so that nothing is cached in it, and reads one version. */
export async function timeColdRead(ledger: Ledger, version: number): Promise<number> {
  await ledger.restart();
  await settle(ledger);
  return timeMs(() => ledger.download(`/api/v1/states/${STATE}/raw?at=${version}`));
}
