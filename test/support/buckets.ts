import { request as forward, type IncomingMessage } from 'node:http';
import type { Moto } from './moto.js';
import { serveOnLoopback } from './network.js';
import { BUCKET, s3Request } from './other-backends.js';

const pathOf = (key: string, bucket: string) =>
  `${bucket}/${key.split('/').map(encodeURIComponent).join('/')}`;

/** Resolves with the id of the version. */
export async function putObject(
  moto: Moto,
  key: string,
  body: string | Buffer,
  { bucket = BUCKET, headers = {} } = {},
): Promise<string> {
  const response = await s3Request(moto, pathOf(key, bucket), {
    method: 'PUT',
    body: Buffer.from(body),
    headers,
  });
  if (!response.ok) throw new Error(`moto answered ${response.status}: ${await response.text()}`);
  return response.headers.get('x-amz-version-id')!;
}

export async function deleteObject(
  moto: Moto,
  key: string,
  { bucket = BUCKET, version = '' } = {},
): Promise<void> {
  await s3Request(moto, pathOf(key, bucket) + (version && `?versionId=${version}`), { method: 'DELETE' });
}

/** When each version of an object was written, oldest first. */
export async function versionTimes(moto: Moto, key: string): Promise<string[]> {
  const xml = await (await s3Request(moto, `${BUCKET}?versions&prefix=${key}`)).text();
  const own = [...xml.matchAll(/<Version>.*?<\/Version>/gs)].filter(([text]) =>
    text.includes(`<Key>${key}</Key>`),
  );
  return own.map(([text]) => new Date(/<LastModified>([^<]+)/.exec(text)![1]!).toISOString()).reverse();
}

export interface Front {
  /** Sends the SDK here. */
  readonly env: Moto['env'];
  readonly requests: { method: string; url: string; range?: string }[];
  /** A status, an error code and any headers to answer with, in the server's place. */
  fault?: (
    request: IncomingMessage,
  ) => [number, string, Record<string, string>?] | undefined | false | Promise<undefined>;
}

/** Stands before a server of the test's, to note requests and to fail some as S3 does. */
export async function frontOf({ url, env }: Moto): Promise<Front> {
  const server = await serveOnLoopback(async (request, response) => {
    const { method, headers } = request;
    front.requests.push({ method: method!, url: request.url!, range: headers.range });
    const fault = await front.fault?.(request);
    if (fault)
      return void response
        .writeHead(fault[0], fault[2])
        .end(`<Error><Code>${fault[1]}</Code><Message>${fault[1]} by the test</Message></Error>`);
    const sent = forward(url + request.url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(sent.on('error', () => response.destroy()));
  });
  const front: Front = { env: { ...env, AWS_ENDPOINT_URL: server.url }, requests: [] };
  return front;
}
