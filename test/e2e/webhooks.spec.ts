import { createHmac } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import {
  describeWithTools,
  Ledger,
  lockInfo,
  Postgres,
  serveOnLoopback,
  waitFor,
  stateOf,
} from '../support/index.js';

const PATH = '/hooks/token-in-the-path';

async function startReceiver(...statuses: number[]) {
  const received: { url?: string; headers: IncomingHttpHeaders; body: string; message: any }[] = [];
  const { url } = await serveOnLoopback((request, response) => {
    void text(request).then((body) => {
      received.push({ url: request.url, headers: request.headers, body, message: JSON.parse(body) });
      response.writeHead(statuses.shift() ?? 204, { location: '/elsewhere' }).end();
    });
  });
  return { url: url + PATH, origin: url, received, statuses };
}

async function forceLock(ledger: Ledger, state: string): Promise<void> {
  await ledger.download(`/state/${state}`, { method: 'LOCK', body: lockInfo() });
  await ledger.download(`/state/${state}`, { method: 'UNLOCK', body: '' });
}

function delivered(ledger: Ledger, name: string, count: number): Promise<any[]> {
  return waitFor(`${count} deliveries`, async () => {
    const { items } = await ledger.api(`/webhooks/${name}/deliveries`);
    return items.length >= count && items.every(({ status }: any) => status === 'delivered') && items;
  });
}

function startRun(ledger: Ledger, state: string) {
  const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: true, args: [] };
  return ledger.api(`/states/${state}/runs`, { body: { command: 'apply', context } });
}

describe('a webhook', () => {
  it('gets a signed message for what it chose, again until it takes it, and its secrets stay hidden', async () => {
    const [ledger, receiver] = [await Ledger.start(), await startReceiver(500, 307)];
    await forceLock(ledger, 'prod/before');
    const { secret } = await ledger.cli.json(['webhook', 'add', 'a', receiver.url, '--scope', 'prod/*']);
    await ledger.api('/webhooks', { body: { name: 'b', url: receiver.url, topics: ['run.failed'] } });
    await forceLock(ledger, 'dev/net');
    await ledger.writeState('prod/net', stateOf(1, { db: { password: 'hunter2-secret' } }));
    const lock = lockInfo();
    await ledger.download('/state/prod/net', { method: 'LOCK', body: lock });
    const release = { id: lock.ID, force: true, reason: 'hunter2-secret was leaked' };
    await ledger.api('/states/prod%2Fnet/unlock', { body: release });

    const [delivery] = await delivered(ledger, 'a', 1);
    expect(delivery).toMatchObject({ topic: 'lock.forced', attempts: 3 });
    expect(receiver.received).toHaveLength(3);
    const key = secret.replace('whsec_', '');
    for (const { url, headers, body, message } of receiver.received) {
      const signed = `${delivery.id}.${String(headers['webhook-timestamp'])}.${body}`;
      const signature = createHmac('sha256', Buffer.from(key, 'base64')).update(signed).digest('base64');
      expect(url).toBe(PATH);
      expect(headers).toMatchObject({ 'webhook-id': delivery.id, 'webhook-signature': `v1,${signature}` });
      expect(message).toMatchObject({
        type: 'lock.forced',
        data: { state: 'prod/net', note: '(sensitive) was leaked', details: { holder: 'admin' } },
      });
    }

    const listed = (await ledger.cli.run(['webhook', 'list'])).stdout;
    expect(listed).toContain(receiver.origin);
    const files = readdirSync(ledger.dataDir).filter((name) => name.includes('.sqlite'));
    const stored = files.map((name) => readFileSync(join(ledger.dataDir, name), 'latin1'));
    const everything = [
      listed,
      JSON.stringify(await ledger.api('/log')),
      ledger.process.output,
      ...stored,
    ].join();
    expect([everything.includes(PATH), everything.includes(key)]).toEqual([false, false]);
  });

  it('is still delivered after a restart, and only once when the checkpoint is lost', async () => {
    const [ledger, receiver] = [await Ledger.start(), await startReceiver(...Array(50).fill(503))];
    await ledger.api('/webhooks', { body: { name: 'a', url: receiver.url } });
    await forceLock(ledger, 'first');
    await ledger.process.waitForOutput(/"problem":"HTTP 503"/);
    await ledger.kill('SIGTERM');
    receiver.statuses.length = 0;
    receiver.received.length = 0;
    await ledger.restart();
    await delivered(ledger, 'a', 1);

    await ledger.kill();
    ledger.removeReadModels();
    await ledger.restart();
    await forceLock(ledger, 'second');
    await delivered(ledger, 'a', 2);
    expect(receiver.received.map(({ message }) => message.data.state)).toEqual(['first', 'second']);
  });

  it('hears of a failed run and of a silent one, once each', async () => {
    const [ledger, receiver] = [await Ledger.start({ TFLEDGER_RUN_LEASE: '3s' }), await startReceiver()];
    await ledger.api('/webhooks', { body: { name: 'a', url: receiver.url } });
    const failed = await startRun(ledger, 'failing');
    const records = [{ type: 'RunFinished', at: Date.now(), outcome: 'failed', exitCode: 1 }];
    await ledger.api(`/runs/${failed.id}/records`, { token: failed.token, body: { first: 0, records } });
    const silent = await startRun(ledger, 'silent');
    await ledger.download('/state/silent', { method: 'LOCK', body: lockInfo(), token: silent.token });
    await delivered(ledger, 'a', 2);

    await ledger.cli.run(['recover', silent.id, '--state', 'silent', '--yes']);
    await ledger.cli.run(['webhook', 'test', 'a']);
    await delivered(ledger, 'a', 3);
    const about = (type: string) =>
      receiver.received.map(({ message }) => message).filter((m) => m.type === type);
    expect(about('run.failed')).toMatchObject([
      { data: { details: { exitCode: 1 }, run: { id: failed.id } } },
    ]);
    expect(about('run.interrupted')).toMatchObject([
      { data: { run: { id: silent.id, needsRecovery: true } } },
    ]);
    expect(about('test')).toHaveLength(1);
  });

  it('hears of drift, without the values', async () => {
    const [ledger, receiver] = [await Ledger.start(), await startReceiver()];
    await ledger.api('/webhooks', { body: { name: 'a', url: receiver.url } });
    const main = 'resource "local_file" "a" {\n filename = "a.txt"\n content = "file-content"\n}';
    const workspace = ledger.workspace('tofu', 'drifting', { 'main.tf': main });
    await workspace.init();
    await workspace.apply();
    rmSync(workspace.path('a.txt'));
    expect((await ledger.cliIn(workspace).attempt(['drift', 'check'])).code).toBe(2);
    await delivered(ledger, 'a', 1);
    expect(receiver.received.map(({ message }) => message.type)).toEqual(['drift.detected']);
    expect(receiver.received[0]!.body).toContain('local_file.a');
    expect(receiver.received[0]!.body).not.toContain('file-content');
  });

  it('is refused with a bad URL or topic', async () => {
    const ledger = await Ledger.start();
    const add = (flaw: object) =>
      ledger.api('/webhooks', { body: { name: 'a', url: 'http://127.0.0.1/', ...flaw } });
    await expect(add({ url: 'hooks.test/a' })).rejects.toThrow('https://');
    await expect(add({ url: 'http://user:pass@127.0.0.1/' })).rejects.toThrow('no password');
    await expect(add({ topics: ['run.faild'] })).rejects.toThrow('run.failed');
  });
});

describeWithTools(['postgres'], 'two servers on one PostgreSQL', () => {
  it('send each message once', async () => {
    const one = await Ledger.start({ TFLEDGER_STORE: await (await Postgres.start()).createDatabase() });
    const two = await Ledger.start({ ...one.env, TFLEDGER_DATA: `${one.dataDir}-two` });
    const receiver = await startReceiver();
    await one.api('/webhooks', { body: { name: 'a', url: receiver.url } });
    const states = Array.from({ length: 20 }, (_, index) => `s${index}`);
    await Promise.all(states.map((state, index) => forceLock(index % 2 ? one : two, state)));
    await delivered(two, 'a', states.length);
    await Promise.all([one.kill('SIGTERM'), two.kill('SIGTERM')]);
    expect(receiver.received.map(({ message }) => message.data.state).sort()).toEqual(states.sort());
  });
});
