import { randomBytes } from 'node:crypto';
import type { Health } from '#contract';
import { LedgerError } from '#core';
import {
  adminTokenPath,
  dataDirectory,
  fixedToken,
  hasLocalLedger,
  nodeFetch,
  readSecretFile,
  readServerNotice,
  variablesNameALedger,
  type TokenSource,
} from '#local';
import { GithubIdentity } from './github-identity.js';
import type { CommonOptions } from './common-options.js';
import { keptLogin } from './kept-logins.js';
import { warnOfUnread } from './output/unread.js';
import { confirm } from './prompt.js';
import { LedgerClient } from '#client';

const PROBE_TIMEOUT_MS = 5000;

export interface Connection {
  readonly client: LedgerClient;
  readonly url: string;
  readonly tokens: TokenSource;
  /** The server was started for this command, and ends with it. */
  readonly temporary?: boolean;
}

export function connectionTo(url: string, given: string | TokenSource): Connection {
  const tokens = typeof given === 'string' ? fixedToken(given.trim()) : given;
  const client = new LedgerClient({
    url,
    token: () => tokens.current(),
    fetch: nodeFetch,
    onUnread: warnOfUnread,
  });
  return { client, url: client.url, tokens };
}

/** The port may belong to anything by now, so it gets no token before it has proved to be that server. */
async function localServerUrl(): Promise<string | undefined> {
  const notice = readServerNotice(dataDirectory(process.env));
  if (!notice) return undefined;
  try {
    const response = await nodeFetch(`${notice.url}/healthz`, {
      signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
    });
    return (JSON.parse(await response.text()) as Health).instance === notice.instance
      ? notice.url
      : undefined;
  } catch {
    return undefined;
  }
}

/** This machine's admin token goes only to this machine's server. */
function localToken(url: string): string {
  const { TFLEDGER_TOKEN, TFLEDGER_ADMIN_TOKEN } = process.env;
  return TFLEDGER_TOKEN || keptLogin(url) || TFLEDGER_ADMIN_TOKEN || (readSecretFile(adminTokenPath()) ?? '');
}

/** For signing in and out, which need a server that runs. */
export async function serverUrl(given: string | undefined): Promise<string> {
  const url = given || process.env.TFLEDGER_URL || (await localServerUrl());
  if (url) return url;
  throw new LedgerError('invalid', 'no_server', 'No server is named.', {
    remedy: 'Give its URL, such as https://ledger.example.com, or set TFLEDGER_URL.',
  });
}

/** The server that TFLEDGER_URL names, or else the one that is serving the data directory. */
export async function findServer(): Promise<Connection | undefined> {
  const { TFLEDGER_URL, TFLEDGER_TOKEN } = process.env;
  if (TFLEDGER_URL && TFLEDGER_TOKEN) return connectionTo(TFLEDGER_URL, TFLEDGER_TOKEN);
  const local = await localServerUrl();
  if (!TFLEDGER_URL) return local === undefined ? undefined : connectionTo(local, localToken(local));
  const isLocal = TFLEDGER_URL.replace('//localhost:', '//127.0.0.1:').replace(/\/$/, '') === local;
  if (isLocal) return connectionTo(TFLEDGER_URL, localToken(TFLEDGER_URL));
  // A job must not act as whoever once signed in on its runner.
  const job = GithubIdentity.of(TFLEDGER_URL, process.env, () => new Date());
  return connectionTo(TFLEDGER_URL, job ?? keptLogin(TFLEDGER_URL) ?? '');
}

/** A CI job that lost its TFLEDGER_URL must fail, not start again from an empty state. */
async function requireLedger(options: CommonOptions): Promise<void> {
  const { env } = process;
  if (env.TFLEDGER_DATA || env.TFLEDGER_STORE || hasLocalLedger(env)) return;
  const directory = dataDirectory(env);
  // `--yes` is common in CI, so it does not count here.
  if (await confirm(`There is no ledger in ${directory}. Create one?`, { ...options, yes: false })) return;
  throw new LedgerError(
    'not-found',
    'no_ledger',
    `TFLEDGER_URL is not set, and there is no ledger in ${directory}.`,
    {
      remedy:
        'Set TFLEDGER_URL and TFLEDGER_TOKEN. To create a ledger here, run tfledger serve or set TFLEDGER_DATA.',
    },
  );
}

/** Refuses a TF_HTTP_ADDRESS on another ledger. One that `env` set for the local server passes, even if that has stopped. */
function requireSameLedger(localUrl: string | undefined): void {
  const { TF_HTTP_ADDRESS: address, TFLEDGER_LOCAL_URL: setByEnvCommand } = process.env;
  if (
    !address ||
    !variablesNameALedger(process.env) ||
    [localUrl, setByEnvCommand].some((url) => url && address.startsWith(`${url}/state/`))
  )
    return;
  throw new LedgerError(
    'invalid',
    'backend_elsewhere',
    'TF_HTTP_ADDRESS points at another server, and TFLEDGER_URL is not set.',
    {
      remedy:
        'Set TFLEDGER_URL and TFLEDGER_TOKEN to use that server, or unset TF_HTTP_ADDRESS to use the local ledger.',
    },
  );
}

/** It serves every step of the command. */
let embedded: { readonly connection: Connection; close(): Promise<void> } | undefined;

async function startEmbeddedServer(): Promise<Connection> {
  const { startServer } = await import('#server');
  const adminToken = randomBytes(32).toString('base64url');
  const server = await startServer({ host: '127.0.0.1', port: 0, env: process.env, adminToken });
  const connection = {
    ...connectionTo(server.url, process.env.TFLEDGER_TOKEN || adminToken),
    temporary: true,
  };
  embedded = { connection, close: () => server.close() };
  return connection;
}

/** For the end of the command. */
export async function closeEmbeddedServer(): Promise<void> {
  await embedded?.close();
}

/** Whether `withLedger` would find one, without asking to create it. */
export function hasLedger(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.TFLEDGER_URL || env.TFLEDGER_STORE) || hasLocalLedger(env);
}

/** Runs `use` against a server: the configured one, the local one, or one started for the length of the command. */
export async function withLedger<Result>(
  options: CommonOptions,
  use: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  if (embedded) return use(embedded.connection);
  const server = await findServer();
  if (!process.env.TFLEDGER_URL) requireSameLedger(server?.url);
  if (server) return use(server);
  await requireLedger(options);
  return use(await startEmbeddedServer());
}
