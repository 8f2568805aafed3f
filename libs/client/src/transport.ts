import type { Page, Problem } from '#api';
import { LedgerError, parseJson, stringifyJson, type ErrorKind } from '#core';

export interface FetchRequest {
  readonly method?: string;
  readonly headers?: Record<string, string>;
  readonly body?: string | Uint8Array<ArrayBuffer>;
  readonly signal?: AbortSignal;
}

export interface FetchResponse extends Pick<Response, 'ok' | 'status' | 'body' | 'text' | 'arrayBuffer'> {
  readonly headers: Pick<Headers, 'get'>;
}

/** The part of `fetch` that the client uses. */
export type Fetch = (url: string, request: FetchRequest) => Promise<FetchResponse>;

export interface ClientOptions {
  /** Such as `http://127.0.0.1:7780`. */
  readonly url: string;
  readonly token: string;
  /** The global `fetch` by default. */
  readonly fetch?: Fetch;
}

export interface CallOptions {
  /** Lists become repeated parameters; undefined values are left out. */
  readonly query?: object;
  /** Bytes are sent as they are, anything else as JSON. */
  readonly body?: object;
  readonly signal?: AbortSignal;
}

const KINDS: Readonly<Record<number, ErrorKind>> = {
  400: 'invalid',
  401: 'unauthenticated',
  403: 'forbidden',
  404: 'not-found',
  409: 'conflict',
  413: 'too-large',
  429: 'rate-limited',
  502: 'unavailable',
  503: 'unavailable',
  504: 'unavailable',
};

const LIST_PAGE_SIZE = 1000;

function queryString(query: object = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values as unknown].flat())
      if (value !== undefined) parameters.append(name, `${value as string}`);
  }
  return parameters.size === 0 ? '' : `?${parameters.toString()}`;
}

async function errorOf(response: FetchResponse, origin: string): Promise<LedgerError> {
  const kind = KINDS[response.status] ?? 'internal';
  if (!response.headers.get('content-type')?.startsWith('application/problem+json')) {
    return new LedgerError(
      kind,
      'unexpected_response',
      `${origin} answered ${response.status}, not as tfledger does.`,
      {
        remedy: 'Check TFLEDGER_URL, and any proxy on the way.',
      },
    );
  }
  const { code, detail, remedy } = JSON.parse(await response.text()) as Problem;
  return new LedgerError(kind, code, detail, { remedy });
}

function remedyFor(code: string): string {
  if (/CERT|UNABLE_TO_VERIFY/.test(code))
    return `Its certificate is refused (${code}). For a private authority, set NODE_EXTRA_CA_CERTS to its PEM file.`;
  if (/EPROTO|WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code))
    return 'The TLS handshake failed. If the server has no certificate, begin TFLEDGER_URL with http://.';
  return 'Check that it is running, and that TFLEDGER_URL is right.';
}

function unreachable(url: string, cause: unknown): LedgerError {
  // fetch wraps the socket's error; Node's own client does not.
  const { code = '' } = ((cause as Error).cause ?? cause) as { code?: string };
  const remedy = remedyFor(code);
  return new LedgerError('unavailable', 'server_unreachable', `The server at ${url} cannot be reached.`, {
    remedy,
    cause,
  });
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

/** Requests to the API. Every failure is a LedgerError; kind `unavailable` is worth another try. */
export class Transport {
  /** Without a trailing slash. */
  readonly url: string;
  private readonly token: string;
  private readonly fetch: Fetch;

  constructor({ url, token, fetch: given }: ClientOptions) {
    // A browser's `fetch` refuses to be called as a method of anything else.
    this.fetch = given ?? ((address, request) => fetch(address, request));
    const { origin, pathname } = parseBaseUrl(url);
    this.url = origin + pathname.replace(/\/$/, '');
    this.token = token.trim();
    if (!/^[!-~]*$/.test(this.token)) {
      throw new LedgerError(
        'unauthenticated',
        'bad_token',
        'The token holds a space or a character outside ASCII.',
        {
          remedy: 'Copy it again, without quotes or line breaks.',
        },
      );
    }
  }

  async send(
    method: string,
    path: string,
    { query, body, signal }: CallOptions = {},
  ): Promise<FetchResponse> {
    const isBytes = ArrayBuffer.isView(body);
    const response = await this.reaching(signal, () =>
      this.fetch(`${this.url}/api/v1${path}${queryString(query)}`, {
        method,
        signal,
        body: isBytes ? (body as Uint8Array<ArrayBuffer>) : body && stringifyJson(body),
        headers: {
          authorization: `Bearer ${this.token}`,
          ...(body && { 'content-type': isBytes ? 'application/octet-stream' : 'application/json' }),
        },
      }),
    );
    if (response.ok) return response;
    throw await errorOf(response, this.url);
  }

  async json<Result>(method: string, path: string, options: CallOptions = {}): Promise<Result> {
    const response = await this.send(method, path, options);
    const text = await this.reaching(options.signal, () => response.text());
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
      if (signal?.aborted && !timedOut) throw cause;
      throw unreachable(this.url, cause);
    }
  }
}

/** A paged list: iterate over it, take `all()` of it, or fetch one `page()`. */
export class List<Item> implements AsyncIterable<Item> {
  constructor(readonly page: (paging?: { cursor?: string; limit?: number }) => Promise<Page<Item>>) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    let cursor: string | undefined;
    do {
      const { items, nextCursor } = await this.page({ cursor, limit: LIST_PAGE_SIZE });
      yield* items;
      cursor = nextCursor ?? undefined;
    } while (cursor !== undefined);
  }

  async all(): Promise<Item[]> {
    const items: Item[] = [];
    for await (const item of this) items.push(item);
    return items;
  }
}

export function statePath(state: string, rest = ''): string {
  // URLs resolve these two away, so the server would never see them.
  if (state === '' || state === '.' || state === '..') {
    throw new LedgerError('invalid', 'bad_state_name', `"${state}" is not a state name.`, {
      remedy: 'Use a name such as prod/network.',
    });
  }
  return `/states/${encodeURIComponent(state)}${rest}`;
}
