import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Database from 'better-sqlite3';
import {
  Cli,
  CLI_PATH,
  describeEachEngine,
  isolatedLedgerEnv,
  Ledger,
  lockInfo,
  loopbackCertificate,
  onCleanup,
  Postgres,
  stateOf,
  waitFor,
} from '../support/index.js';

async function metric(ledger: Ledger, name: string): Promise<number> {
  const lines = (await ledger.download('/metrics')).toString().split('\n');
  return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length));
}

const until = (ledger: Ledger, name: string, value: number) =>
  waitFor(`${name} to be ${value}`, async () => (await metric(ledger, name)) === value);

/** A write whose last byte is held back. */
function beginUpload(ledger: Ledger, state: string, body: string, { chunked = false } = {}) {
  const headers = {
    authorization: `Bearer ${ledger.token}`,
    ...(!chunked && { 'content-length': body.length }),
  };
  const upload = request(`${ledger.url}/state/${state}`, { method: 'POST', headers });
  const status = new Promise((resolve) => {
    upload
      .on('response', (response) => resolve(response.resume().statusCode))
      .on('error', () => resolve('cut off'));
  });
  upload.write(body.slice(0, -1));
  return { status, finish: () => upload.end(body.slice(-1)), abandon: () => upload.destroy() };
}

const largeState = () => stateOf(1, { a: { blob: randomBytes(350_000).toString('hex') } });

describe('a server', () => {
  let ledger: Ledger;
  beforeAll(async () => {
    ledger = await Ledger.start({ TFLEDGER_UPLOAD_BUDGET_MB: '1' });
  });

  it('logs requests as JSON, without query strings, tokens or values', async () => {
    await ledger.writeState('logged', stateOf(1, { a: { id: 'stored-value' } }));
    await ledger.api('/search?value=searched-value');
    await ledger.fetch('/pasted-value');
    await ledger.fetch('/api/v1/states', { token: 'mistyped-value' });
    await ledger.process.waitForOutput(/"status":401.*\n/);
    const { stderr } = ledger.process;
    expect(
      stderr
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { level: 'info', method: 'POST', route: '/state/*', status: 200, actor: 'admin', state: 'logged' },
      { route: '/api/v1/search', status: 200, address: '127.0.0.1' },
      { status: 404, code: 'unknown_route' },
      { level: 'warn', status: 401, code: 'unauthenticated' },
    ]);
    expect(stderr).not.toMatch(new RegExp(`-value|${ledger.token}`));
    const series =
      'tfledger_http_request_duration_seconds_count{method="POST",route="/state/*",status="200"}';
    expect(await metric(ledger, series)).toBe(1);
  });

  it('reports how far its read models are behind, and takes writes meanwhile', async () => {
    const file = readdirSync(ledger.dataDir).find((name) => /^read.*\.sqlite$/.test(name))!;
    const blocker = new Database(join(ledger.dataDir, file));
    onCleanup(() => void blocker.close());
    await ledger.api('/states');
    blocker.exec('BEGIN IMMEDIATE');
    await ledger.writeState('behind', stateOf(1, {}));
    expect(await metric(ledger, 'tfledger_projection_lag_events')).toBe(1);
    expect(await metric(ledger, 'tfledger_projection_lag_seconds')).toBeGreaterThan(0);
    blocker.exec('ROLLBACK');
    await until(ledger, 'tfledger_projection_lag_events', 0);
  });

  it('makes large uploads wait for memory, lets small ones pass, and loses none', async () => {
    const body = largeState();
    const first = beginUpload(ledger, 'first', body);
    await until(ledger, 'tfledger_upload_bytes', body.length);
    const waiting = [1, 2, 3].map((number) => beginUpload(ledger, `waiting-${number}`, body));
    await until(ledger, 'tfledger_uploads_waiting', 3);
    await ledger.download('/state/small', { method: 'LOCK', body: lockInfo() });
    await ledger.writeState('small-too', stateOf(1, {}));
    expect(await metric(ledger, 'tfledger_upload_bytes')).toBe(body.length);

    waiting[0]!.abandon();
    first.abandon();
    for (const upload of waiting.slice(1)) upload.finish();
    expect(await Promise.all(waiting.map(({ status }) => status))).toEqual(['cut off', 200, 200]);
    expect((await ledger.readState('waiting-3')).toString()).toBe(body);
    await until(ledger, 'tfledger_upload_bytes', 0);
    await ledger.writeState('over-budget', body + ' '.repeat(2 ** 20));
  });

  it('takes bodies of unknown size one at a time', async () => {
    const body = largeState();
    const chunked = [1, 2].map((number) => beginUpload(ledger, `chunked-${number}`, body, { chunked: true }));
    await until(ledger, 'tfledger_uploads_waiting', 1);
    const zipped = ledger.fetch('/state/zipped', {
      body: gzipSync(body),
      headers: { 'content-encoding': 'gzip' },
    });
    await until(ledger, 'tfledger_uploads_waiting', 2);
    for (const upload of chunked) upload.finish();
    expect(await Promise.all([...chunked.map(({ status }) => status), (await zipped).status])).toEqual([
      200, 200, 200,
    ]);
  });

  it('forgets event streams whose readers have gone', async () => {
    const readers = new AbortController();
    const open = () => ledger.fetch('/api/v1/events', { signal: readers.signal });
    const streams = await Promise.all(Array.from({ length: 15 }, open));
    expect(await metric(ledger, 'tfledger_event_streams')).toBe(streams.length);
    readers.abort();
    await until(ledger, 'tfledger_event_streams', 0);
    expect(ledger.process.stderr).not.toMatch(/MaxListeners|"level":"error"/);
  });
});

describe('on SIGTERM, a server', () => {
  it('ends streams, finishes a write in progress, cuts off one that stalls, and exits 0', async () => {
    const ledger = await Ledger.start({ TFLEDGER_SHUTDOWN_SECONDS: '5' });
    const body = largeState();
    const stream = request(`${ledger.url}/api/v1/events`, {
      headers: { authorization: `Bearer ${ledger.token}` },
    });
    const [events] = (await once(stream.end(), 'response')) as [IncomingMessage];
    const ended = new Promise((resolve) => events.on('error', resolve).on('end', resolve).resume());
    const [write, stalled] = [beginUpload(ledger, 'late', body), beginUpload(ledger, 'stalled', body)];
    await until(ledger, 'tfledger_upload_bytes', 2 * body.length);

    const stopped = ledger.kill('SIGTERM');
    await ended;
    write.finish();
    expect([await write.status, await stalled.status]).toEqual([200, 'cut off']);
    await stopped;
    expect(await ledger.process.finished).toMatchObject({ code: 0 });
    await ledger.restart();
    expect((await ledger.readState('late')).toString()).toBe(body);
  });
});

describe('failed logins', () => {
  async function failFrom(ledger: Ledger, addresses: string[]): Promise<Response[]> {
    const answers: Response[] = [];
    for (const address of addresses)
      answers.push(
        await ledger.fetch('/state/a', { token: 'wrong', headers: { 'x-forwarded-for': address } }),
      );
    return answers;
  }

  it('are limited whatever address they claim, while a valid token keeps working', async () => {
    const ledger = await Ledger.start();
    const answers = await failFrom(
      ledger,
      Array.from({ length: 21 }, (_, index) => `192.0.2.${index}`),
    );
    expect(answers.map(({ status }) => status)).toEqual([...Array(20).fill(401), 429]);
    expect(answers[20]!.headers.get('retry-after')).toMatch(/^[1-9]\d?$/);
    const { token } = await ledger.api('/tokens', { body: { name: 'new', role: 'writer' } });
    expect((await ledger.fetch('/state/a', { token, body: stateOf(1, {}) })).status).toBe(200);
  });

  it('are counted for each client behind a trusted proxy', async () => {
    const ledger = await Ledger.start({ TFLEDGER_TRUSTED_PROXIES: '127.0.0.0/8, ::1' });
    const answers = await failFrom(ledger, [
      ...Array(21).fill('192.0.2.1'),
      '192.0.2.2',
      '192.0.2.3, 192.0.2.1',
    ]);
    expect(answers.slice(-3).map(({ status }) => status)).toEqual([429, 401, 429]);
  });
});

describe('settings', () => {
  it.each([
    [{ TFLEDGER_TLS_CERT_FILE: CLI_PATH }, 'TLS has no key'],
    [{ TFLEDGER_TLS_CERT_FILE: CLI_PATH, TFLEDGER_TLS_KEY_FILE: CLI_PATH }, 'cannot be used'],
    [{ TFLEDGER_OIDC_FILE: 'no-such-file' }, 'TFLEDGER_OIDC_FILE names cannot be read'],
    [{ TFLEDGER_TRUSTED_PROXIES: 'true' }, 'addresses or ranges'],
  ])('%j stop the server with the cause', async (env, message) => {
    const result = await new Cli({ env: { ...isolatedLedgerEnv(), ...env } }).attempt([
      'serve',
      '--port',
      '0',
    ]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  });

  it('warn of listening beyond loopback without TLS', async () => {
    const server = new Cli({ env: isolatedLedgerEnv() }).spawn(['serve', '--host', '0.0.0.0', '--port', '0']);
    await server.waitForOutput(/is listening on/);
    await server.kill('SIGTERM');
    expect((await server.finished).stderr).toMatch(/"level":"warn".*without TLS/);
  });
});

describeEachEngine('over TLS', (engine) => {
  it('the engine and the CLI work once they trust the certificate', async () => {
    const { cert, key } = await loopbackCertificate();
    const ledger = await Ledger.start({
      TFLEDGER_TLS_CERT_FILE: cert,
      TFLEDGER_TLS_KEY_FILE: key,
    });
    expect(ledger.url).toMatch(/^https:/);
    const trust = { TF_HTTP_CLIENT_CA_CERTIFICATE_PEM: readFileSync(cert, 'utf8') };
    const workspace = ledger.workspace(engine, 'a', { 'main.tf': 'resource "terraform_data" "a" {}' }, trust);
    await workspace.init();
    await workspace.apply();
    expect((await ledger.cli.attempt(['states'])).stderr).toContain('NODE_EXTRA_CA_CERTS');
    expect(await ledger.cli.json(['states'], { env: { NODE_EXTRA_CA_CERTS: cert } })).toMatchObject([
      { objects: 1 },
    ]);
  });
});

describeEachEngine(
  'while PostgreSQL is down',
  (engine) => {
    it('the server answers 503, and an apply with default retries saves its state afterwards', async () => {
      const postgres = await Postgres.start();
      const ledger = await Ledger.start({ TFLEDGER_STORE: await postgres.createDatabase() });
      const { token } = await ledger.api('/tokens', { body: { name: 'ci', role: 'writer' } });
      const main = `resource "terraform_data" "a" {
        provisioner "local-exec" { command = "until [ -e go ]; do sleep 0.1; done" }
      }`;
      const workspace = ledger.workspace(engine, 'a', { 'main.tf': main }, { TF_HTTP_PASSWORD: token });
      await workspace.init();
      const apply = workspace.spawn(['apply', '-auto-approve']);
      await apply.waitForOutput(/Executing/);
      await postgres.stop();

      for (const path of ['/readyz', '/api/v1/states']) {
        const answer = await ledger.fetch(path, { token });
        expect([answer.status, answer.headers.get('retry-after')]).toEqual([503, '10']);
        expect(await answer.text()).not.toContain(String(postgres.port));
      }
      expect((await ledger.fetch('/healthz')).status).toBe(200);
      expect(await metric(ledger, 'tfledger_store_up')).toBe(0);

      workspace.write({ go: '' });
      await ledger.process.waitForOutput(/"route":"\/state\/\*","status":503/);
      await postgres.resume();
      expect(await apply.finished).toMatchObject({ code: 0 });
      const summary = await ledger.api('/states/a');
      expect([summary.objects, summary.lock]).toEqual([1, undefined]);
      expect((await ledger.fetch('/readyz', { token: null })).status).toBe(200);
    });
  },
  ['postgres'],
);
