import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { freePort, serveOnLoopback } from '../../../test/support/index.js';
import { nodeFetch } from './node-fetch.js';

describe('nodeFetch', () => {
  it('sends the method, headers and body, and unzips the answer', async () => {
    const { url } = await serveOnLoopback(async (request, response) => {
      const echo = `${request.method} ${request.headers.authorization} ${await text(request)}`;
      response
        .writeHead(409, { 'content-encoding': 'gzip', 'content-type': 'text/plain' })
        .end(gzipSync(echo));
    });
    const response = await nodeFetch(url, { method: 'DELETE', headers: { authorization: 'a' }, body: 'é' });
    expect([response.ok, response.status, response.headers.get('Content-Type')]).toEqual([
      false,
      409,
      'text/plain',
    ]);
    expect(await response.text()).toBe('DELETE a é');
  });

  it.each([{}, { 'content-encoding': 'gzip' }])(
    'fails on an answer that is cut off (%j)',
    async (headers) => {
      const { url } = await serveOnLoopback((_request, response) => {
        response.writeHead(200, headers).write(gzipSync('whole').subarray(0, 12), () => response.destroy());
      });
      await expect(nodeFetch(url, {}).then((response) => response.arrayBuffer())).rejects.toBeDefined();
    },
  );

  it('streams an answer until it is aborted', async () => {
    const { url } = await serveOnLoopback((_request, response) => response.write('first'));
    const abort = new AbortController();
    const reader = (await nodeFetch(url, { signal: abort.signal })).body!.getReader();
    expect(Buffer.from((await reader.read()).value!).toString()).toBe('first');
    abort.abort();
    await expect(reader.read()).rejects.toBeDefined();
  });

  it('fails when nothing listens', async () => {
    await expect(nodeFetch(`http://127.0.0.1:${await freePort()}`, {})).rejects.toMatchObject({
      code: 'ECONNREFUSED',
    });
  });
});
