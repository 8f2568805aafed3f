// What the command sent to record one run, so that it can be recorded again without an engine.
import { randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { backendEnv, type Ledger, serveOnLoopback, type Workspace } from '../../test/support/index.js';

export interface Sent {
  method: string;
  /** After `/runs/ID/`, or `start`, `LOCK` or `UNLOCK`. */
  step: string;
  body: Buffer;
}

function stepOf(method: string, path: string): string | undefined {
  if (method === 'LOCK' || method === 'UNLOCK') return method;
  if (method === 'GET') return undefined;
  return path.endsWith('/runs') ? 'start' : /\/runs\/[^/]+\/(.+)/.exec(path)?.[1];
}

/** Runs the command through a proxy. */
export async function overhear(
  ledger: Ledger,
  workspace: Workspace,
  state: string,
  words: readonly string[],
): Promise<Sent[]> {
  const sent: Sent[] = [];
  const proxy = await serveOnLoopback((incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    void buffer(incoming).then((body) => {
      const step = stepOf(method, url);
      if (step) sent.push({ method, step, body });
      request(ledger.url + url, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      )
        .on('error', () => response.destroy())
        .end(body);
    });
  });
  const env = { TFLEDGER_URL: proxy.url, ...backendEnv(`${proxy.url}/state/${state}`, ledger.token) };
  await ledger
    .cliIn(workspace)
    .with({ env })
    .run([...words]);
  await proxy.stop();
  return sent;
}

/** Records it as a new run, and returns its id. `change` may alter the records and artifacts. */
export async function sendAgain(
  ledger: Ledger,
  state: string,
  sent: readonly Sent[],
  change: (one: Sent) => Buffer,
): Promise<string> {
  const start = sent.find(({ step }) => step === 'start')!;
  const { id, token } = await ledger.api(`/states/${state}/runs`, { body: start.body });
  const ID = randomUUID();
  for (const one of sent.filter((other) => other !== start)) {
    const { method, step, body } = one;
    if (step === method)
      await ledger.download(`/state/${state}`, { method, token, body: { ...JSON.parse(String(body)), ID } });
    else await ledger.api(`/runs/${id}/${step}`, { method, token, body: change(one) });
  }
  return id;
}
