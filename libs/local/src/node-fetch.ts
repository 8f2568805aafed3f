import type { IncomingMessage } from 'node:http';
import { pipeline, Readable } from 'node:stream';
import type { Fetch, FetchResponse } from '#client';

const CONNECT_TIMEOUT_MS = 10_000;

/** Long enough for `rebuild`, `verify` and `restore`, which say nothing until they are done. */
const SILENCE_TIMEOUT_MS = 60 * 60_000;

function responseOf(message: IncomingMessage): FetchResponse {
  const status = message.statusCode ?? 0;
  const content: Readable =
    message.headers['content-encoding'] === 'gzip'
      ? // Whoever reads the content gets the error.
        pipeline(message, process.getBuiltinModule('node:zlib').createGunzip(), () => undefined)
      : message;
  const consumers = process.getBuiltinModule('node:stream/consumers');
  return {
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name) => message.headers[name.toLowerCase()]?.toString() ?? null },
    text: () => consumers.text(content),
    arrayBuffer: () => consumers.arrayBuffer(content),
    get body() {
      return Readable.toWeb(content) as Response['body'];
    },
  };
}

/**
 * What the client needs of `fetch`, on Node's own HTTP client. The built-in `fetch` takes longer to start
 * than all the rest of a command, and gives up on any answer that takes five minutes.
 */
export const nodeFetch: Fetch = (url, { body, headers, ...options }) =>
  new Promise((resolve, reject) => {
    const { request } = url.startsWith('https:')
      ? process.getBuiltinModule('node:https')
      : process.getBuiltinModule('node:http');
    const length = body !== undefined && { 'content-length': Buffer.byteLength(body) };
    const sent = request(url, {
      ...options,
      headers: { 'accept-encoding': 'gzip', ...length, ...headers },
      timeout: CONNECT_TIMEOUT_MS,
    });
    // This takes over from the first timeout once the connection is made.
    sent.setTimeout(SILENCE_TIMEOUT_MS, () => sent.destroy(new Error('The server is silent')));
    sent.on('response', (message) => resolve(responseOf(message)));
    sent.on('error', reject).end(body);
  });
