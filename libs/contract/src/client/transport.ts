import { LedgerError, parseJson, stringifyJson } from '#core';
import { errorOf, unexpected, unreachable } from './failures.js';
import type { Fetch, FetchResponse } from './fetch.js';
import { List } from './list.js';

export interface ClientOptions {
  /** Such as `http://127.0.0.1:7780`. */
  readonly url: string;
  readonly token: string;
  /** The global `fetch` by default. */
  readonly fetch?: Fetch;
}

/** For a token that expires while the client is in use. */
export interface RenewingClientOptions extends Omit<ClientOptions, 'token'> {
  /** Asked before each request. */
  readonly token: () => Promise<string>;
}

export interface CallOptions {
  /** Lists become repeated parameters; undefined values are left out. */
  readonly query?: object;
  /** Bytes are sent as they are, anything else as JSON. */
  readonly body?: object;
  readonly signal?: AbortSignal;
}

function queryString(query: object = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values as unknown].flat())
      if (value !== undefined) parameters.append(name, `${value as string}`);
  }
  return parameters.size === 0 ? '' : `?${parameters.toString()}`;
}

function parseBaseUrl(url: string): URL {
  const base = URL.canParse(url) ? new URL(url) : undefined;
  if (base && /^https?:$/.test(base.protocol) && !base.username && !base.password) return base;
  throw new LedgerError(
    'invalid',
    'bad_url',
    "The server's URL must begin with http:// or https://, and hold no password.",
    {
      remedy: 'Set TFLEDGER_URL to a URL such as http://127.0.0.1:7780, and TFLEDGER_TOKEN to the token.',
    },
  );
}

function parseToken(token: string): string {
  if (/^[!-~]*$/.test(token.trim())) return token.trim();
  throw new LedgerError(
    'unauthenticated',
    'bad_token',
    'The token holds a space or a character outside ASCII.',
    {
      remedy: 'Copy it again, without quotes or line breaks.',
    },
  );
}

/** Requests to the API. Every failure is a LedgerError; kind `unavailable` is worth another try. */
export class Transport {
  /** Without a trailing slash. */
  readonly url: string;
  private readonly token: string | RenewingClientOptions['token'];
  private readonly fetch: Fetch;

  constructor({ url, token, fetch: given }: ClientOptions | RenewingClientOptions) {
    // A browser's `fetch` refuses to be called as a method of anything else.
    this.fetch = given ?? ((address, request) => fetch(address, request));
    const { origin, pathname } = parseBaseUrl(url);
    this.url = origin + pathname.replace(/\/$/, '');
    this.token = typeof token === 'string' ? parseToken(token) : token;
  }

  async send(
    method: string,
    path: string,
    { query, body, signal }: CallOptions = {},
  ): Promise<FetchResponse> {
    const token = typeof this.token === 'string' ? this.token : parseToken(await this.token());
    const isBytes = ArrayBuffer.isView(body);
    const response = await this.reaching(signal, () =>
      this.fetch(`${this.url}/api/v1${path}${queryString(query)}`, {
        method,
        signal,
        body: isBytes ? (body as Uint8Array<ArrayBuffer>) : body && stringifyJson(body),
        headers: {
          authorization: `Bearer ${token}`,
          ...(body && { 'content-type': isBytes ? 'application/octet-stream' : 'application/json' }),
        },
      }),
    );
    if (response.ok) return response;
    throw await this.reaching(signal, () => errorOf(response, this.url));
  }

  async json<Result>(method: string, path: string, options: CallOptions = {}): Promise<Result> {
    const response = await this.send(method, path, options);
    const text = await this.reaching(options.signal, () => response.text());
    if (response.headers.get('content-type')?.startsWith('text/html')) throw unexpected(response, this.url);
    return (text === '' ? undefined : parseJson(text)) as Result;
  }

  async bytes(path: string, options: CallOptions = {}): Promise<Uint8Array> {
    const response = await this.send('GET', path, options);
    return new Uint8Array(await this.reaching(options.signal, () => response.arrayBuffer()));
  }

  /** A body too large to hold. It fails if the connection ends early. */
  async *chunks(path: string): AsyncGenerator<Uint8Array> {
    const reader = (await this.send('GET', path)).body?.getReader();
    if (!reader) return;
    try {
      for (;;) {
        const next = await this.reaching(undefined, () => reader.read());
        if (next.done) return;
        yield next.value as Uint8Array;
      }
    } finally {
      await reader.cancel().catch(() => undefined);
    }
  }

  list<Item>(path: string, query: object = {}): List<Item> {
    return new List((paging) => this.json('GET', path, { query: { ...query, ...paging } }));
  }

  private async reaching<Result>(
    signal: AbortSignal | undefined,
    io: () => Promise<Result>,
  ): Promise<Result> {
    try {
      return await io();
    } catch (cause) {
      const timedOut = (signal?.reason as Error | undefined)?.name === 'TimeoutError';
      if (cause instanceof LedgerError || (signal?.aborted && !timedOut)) throw cause;
      throw unreachable(this.url, cause);
    }
  }
}
