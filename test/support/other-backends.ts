import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import pg from 'pg';
import { onCleanup, tempDir } from './cleanup.js';
import { answeringOnce, startMoto, type Moto } from './moto.js';
import { Postgres } from './postgres.js';
import type { Env } from './process.js';

/** A backend that is not tfledger. `key` tells its states apart, and is a word of letters, digits and underscores. */
export interface OtherBackend {
  /** For `backend.tf`. */
  block(key: string): Promise<string>;
  readonly env: Env;
  /** What it really holds, read without an engine. */
  read(key: string, workspace?: string): Promise<string | undefined>;
  /** Absent where locks die with their process. */
  isLocked?(key: string): Promise<boolean>;
}

export const BUCKET = 'estate';
export const LOCK_TABLE = 'locks';
/** It opens nothing, and must be found nowhere in a ledger. */
export const BACKEND_SECRET = 'backend-canary-7f3a91c2';

function backendBlock(type: string, settings: Record<string, string | boolean>): Promise<string> {
  const lines = Object.entries(settings).map(([name, value]) => `    ${name} = ${JSON.stringify(value)}\n`);
  return Promise.resolve(`terraform {\n  backend "${type}" {\n${lines.join('')}  }\n}\n`);
}

export const S3_SETTINGS = {
  bucket: BUCKET,
  region: 'us-east-1',
  use_path_style: true,
  skip_credentials_validation: true,
  skip_metadata_api_check: true,
  skip_requesting_account_id: true,
};

async function must(answer: Promise<Response>): Promise<Response> {
  const response = await answer;
  if (!response.ok) throw new Error(`moto answered ${response.status}: ${await response.text()}`);
  return response;
}

/** moto takes any signature, and finds the service in it. */
const signed = (service: string) => ({
  authorization: `AWS4-HMAC-SHA256 Credential=fake/20260101/us-east-1/${service}/aws4_request, SignedHeaders=host, Signature=0`,
});

export function s3Request(moto: Moto, path: string, init: RequestInit = {}): Promise<Response> {
  return fetch(`${moto.url}/${path}`, { ...init, headers: { ...signed('s3'), ...(init.headers as object) } });
}

export async function dynamoRequest(moto: Moto, action: string, body: object): Promise<any> {
  const headers = {
    ...signed('dynamodb'),
    'x-amz-target': `DynamoDB_20120810.${action}`,
    'content-type': 'application/x-amz-json-1.0',
  };
  return (await must(fetch(moto.url, { method: 'POST', headers, body: JSON.stringify(body) }))).json();
}

/** A versioned bucket on moto. The key `k` is the object `k/terraform.tfstate`. */
export async function startS3(locks: 'file' | 'dynamodb' = 'file'): Promise<OtherBackend & { moto: Moto }> {
  const moto = await startMoto();
  await must(s3Request(moto, BUCKET, { method: 'PUT' }));
  const versioning = '<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>';
  await must(s3Request(moto, `${BUCKET}?versioning`, { method: 'PUT', body: Buffer.from(versioning) }));
  if (locks === 'dynamodb')
    await dynamoRequest(moto, 'CreateTable', {
      TableName: LOCK_TABLE,
      KeySchema: [{ AttributeName: 'LockID', KeyType: 'HASH' }],
      AttributeDefinitions: [{ AttributeName: 'LockID', AttributeType: 'S' }],
      BillingMode: 'PAY_PER_REQUEST',
    });
  const path = (key: string, workspace = 'default') =>
    `${BUCKET}/${workspace === 'default' ? '' : `env:/${workspace}/`}${key}/terraform.tfstate`;
  const locking: Record<string, string | boolean> =
    locks === 'file' ? { use_lockfile: true } : { dynamodb_table: LOCK_TABLE };
  return {
    moto,
    env: {
      ...moto.env,
      AWS_REGION: S3_SETTINGS.region,
      ...(locks === 'dynamodb' && { AWS_ENDPOINT_URL_DYNAMODB: await answeringOnce(moto) }),
    },
    block: (key) =>
      backendBlock('s3', {
        ...S3_SETTINGS,
        key: `${key}/terraform.tfstate`,
        ...locking,
        access_key: 'fake',
        secret_key: BACKEND_SECRET,
      }),
    async read(key, workspace) {
      const response = await s3Request(moto, path(key, workspace));
      return response.ok ? response.text() : undefined;
    },
    async isLocked(key) {
      if (locks === 'file') return (await s3Request(moto, `${path(key)}.tflock`)).ok;
      return (
        'Item' in
        (await dynamoRequest(moto, 'GetItem', { TableName: LOCK_TABLE, Key: { LockID: { S: path(key) } } }))
      );
    },
  };
}

/** Each key has a database of its own, since the engine's locks meet within one. */
async function startPg(): Promise<OtherBackend> {
  const postgres = await Postgres.start();
  const urls = new Map<string, string>();
  return {
    env: {},
    async block(key) {
      if (!urls.has(key))
        urls.set(key, (await postgres.createDatabase()).replace('postgres@', `postgres:${BACKEND_SECRET}@`));
      return backendBlock('pg', { conn_str: `${urls.get(key)}?sslmode=disable` });
    },
    async read(key, workspace = 'default') {
      const client = new pg.Client(urls.get(key));
      await client.connect();
      const found = client.query('SELECT data FROM terraform_remote_state.states WHERE name = $1', [
        workspace,
      ]);
      return (await found.finally(() => client.end())).rows[0]?.data;
    },
  };
}

function startLocal(): OtherBackend {
  const directory = tempDir('states');
  return {
    env: {},
    block: (key) =>
      backendBlock('local', { path: join(directory, `${key}.tfstate`), workspace_dir: join(directory, key) }),
    read(key, workspace = 'default') {
      const path = join(
        directory,
        workspace === 'default' ? `${key}.tfstate` : `${key}/${workspace}/terraform.tfstate`,
      );
      return Promise.resolve(existsSync(path) ? readFileSync(path, 'utf8') : undefined);
    },
  };
}

/** An http backend with locks. While `dropsWrites` is set, it answers 200 and keeps nothing. */
export async function startHttp(): Promise<OtherBackend & { dropsWrites: boolean }> {
  const [states, locks] = [new Map<string, Buffer>(), new Map<string, Buffer>()];
  const server = createServer(async (request, response) => {
    const [key, body] = [new URL(request.url!, 'http://x').pathname.slice(1), await buffer(request)];
    if (request.headers.authorization !== `Basic ${btoa(`ci:${BACKEND_SECRET}`)}`)
      return response.writeHead(401).end();
    if (request.method === 'GET') return response.writeHead(states.has(key) ? 200 : 404).end(states.get(key));
    if (request.method === 'LOCK' && locks.has(key)) return response.writeHead(423).end(locks.get(key));
    if (request.method === 'LOCK') locks.set(key, body);
    if (request.method === 'UNLOCK') locks.delete(key);
    if (request.method === 'POST' && !backend.dropsWrites) states.set(key, body);
    return response.end();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onCleanup(() => server.close().closeAllConnections());
  const backend = {
    dropsWrites: false,
    env: {},
    block(key: string) {
      const address = `http://127.0.0.1:${(server.address() as any).port}/${key}`;
      return backendBlock('http', {
        address,
        lock_address: address,
        unlock_address: address,
        username: 'ci',
        password: BACKEND_SECRET,
      });
    },
    read: (key: string) => Promise.resolve(states.get(key)?.toString()),
    isLocked: (key: string) => Promise.resolve(locks.has(key)),
  };
  return backend;
}

/** Each starts in the test that calls it, and ends with it. `programs` are those that it needs. */
export const OTHER_BACKENDS = {
  's3 with lock files': { programs: ['moto_server'], start: () => startS3('file') },
  's3 with DynamoDB': { programs: ['moto_server'], start: () => startS3('dynamodb') },
  pg: { programs: ['postgres'], start: startPg },
  local: { programs: [], start: () => Promise.resolve(startLocal()) },
  http: { programs: [], start: startHttp },
} satisfies Record<string, { programs: string[]; start: () => Promise<OtherBackend> }>;
