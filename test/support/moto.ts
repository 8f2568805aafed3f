import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { tempDir } from './cleanup.js';
import { serveOnLoopback } from './network.js';
import { type Env, Program } from './process.js';
import { requireTool } from './tools.js';

export interface Moto {
  url: string;
  /** For a workspace: sends the AWS provider here, with keys that open nothing. */
  env: Env;
}

/** Starts moto, which imitates the AWS APIs, on loopback. */
export async function startMoto(): Promise<Moto> {
  const home = tempDir('moto');
  const moto = new Program([requireTool('moto_server')], { cwd: home, env: { HOME: home } });
  const server = moto.spawn(['-H', '127.0.0.1', '-p', '0'], {
    server: true,
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
  });
  const url = (await server.waitForOutput(/Running on (http:\/\/127\.0\.0\.1:\d+)\D/))[1]!;
  return {
    url,
    env: {
      AWS_ENDPOINT_URL: url,
      AWS_ACCESS_KEY_ID: 'fake',
      AWS_SECRET_ACCESS_KEY: 'fake',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
  };
}

/**
 * Now and then one of moto's answers is lost, and the engine repeats the call, which then fails on its own lock.
 * This relay gives a repeated call the first one's answer. Returns its URL.
 */
export async function answeringOnce(moto: Moto): Promise<string> {
  const answers = new Map<unknown, Promise<{ status: number; body: string }>>();
  const relay = async ({ headers }: IncomingMessage, body: string) => {
    const passed = ['authorization', 'content-type', 'x-amz-target'].map((name) => [
      name,
      String(headers[name]),
    ]);
    const answer = await fetch(moto.url, { method: 'POST', headers: Object.fromEntries(passed), body });
    return { status: answer.status, body: await answer.text() };
  };
  const { url } = await serveOnLoopback((request, response) => {
    const call = request.headers['amz-sdk-invocation-id'] ?? request;
    text(request)
      .then((body) => answers.get(call) ?? answers.set(call, relay(request, body)).get(call)!)
      .then(({ status, body }) =>
        response.writeHead(status, { 'content-type': 'application/x-amz-json-1.0' }).end(body),
      )
      .catch(() => response.destroy());
  });
  return url;
}
