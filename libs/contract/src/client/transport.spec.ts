import type { RequestListener } from 'node:http';
import { serveOnLoopback } from '../../../../test/support/index.js';
import { nodeFetch } from '../../../local/src/node-fetch.js';
import { stateOperations } from '../states.js';
import { Transport } from './transport.js';

async function transportTo(listener: RequestListener): Promise<Transport> {
  const { url } = await serveOnLoopback(listener);
  return new Transport({ url, token: 'token', fetch: nodeFetch });
}

describe("an answer that is not tfledger's", () => {
  it.each([
    [200, 'internal'],
    [502, 'unavailable'],
  ])('is named as such, and frees its connection (%i)', async (status, kind) => {
    const sockets = new Set();
    const transport = await transportTo((request, response) => {
      sockets.add(request.socket);
      response.writeHead(status, { 'content-type': 'text/html' }).end('<p>A proxy</p>');
    });
    const failure = { kind, code: 'unexpected_response' };
    await expect(transport.call(stateOperations.listStates, {})).rejects.toMatchObject(failure);
    await expect(transport.call(stateOperations.listStates, {})).rejects.toMatchObject(failure);
    expect(sockets.size).toBe(1);
  });
});

it('takes an error that is cut off for a lost connection', async () => {
  const transport = await transportTo((_request, response) => {
    response
      .writeHead(503, { 'content-type': 'application/problem+json' })
      .write('{"code":', () => response.destroy());
  });
  await expect(transport.call(stateOperations.listStates, {})).rejects.toMatchObject({
    kind: 'unavailable',
    code: 'server_unreachable',
  });
});
