import { LedgerError, parseJson, stringifyJson } from '#core';
import type { Page, UnreadStates } from '../common.js';
import type { RestOperation } from '../declaring/operation.js';
import { followEvents, type FollowOptions } from './event-stream.js';
import { errorOf, unexpected, unreachable } from './failures.js';
import type { Fetch, FetchResponse } from './fetch.js';
import { List } from './list.js';
import { requestOf, type ApiRequest } from './request.js';

export interface ClientOptions {
  /** Such as `http://127.0.0.1:7780`. */
  readonly url: string;
  readonly token: string;
  /** The global `fetch` by default. */
  readonly fetch?: Fetch;
  /** Told of each answer that lacks some states' part. A list's `all()` and its iterator do not say so themselves. */
  readonly onUnread?: (unread: UnreadStates) => void;
}

/** For a token that expires while the client is in use. */
export interface RenewingClientOptions extends Omit<ClientOptions, 'token'> {
  /** Asked before each request. */
  readonly token: () => Promise<string>;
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
  readonly onUnread: ClientOptions['onUnread'];

  constructor({ url, token, fetch: given, onUnread }: ClientOptions | RenewingClientOptions) {
    this.onUnread = onUnread;
    // A browser's `fetch` refuses to be called as a method of anything else.
    this.fetch = given ?? ((address, request) => fetch(address, request));
    const { origin, pathname } = parseBaseUrl(url);
    this.url = origin + pathname.replace(/\/$/, '');
    this.token = typeof token === 'string' ? parseToken(token) : token;
  }

  call<Input extends object, Result>(
    operation: RestOperation<Input, Result>,
    input: NoInfer<Input>,
    signal?: AbortSignal,
  ): Promise<Result> {
    return this.answer(operation, requestOf(operation, input), signal) as Promise<Result>;
  }

  list<Input extends object, Item>(
    operation: RestOperation<Input, Page<Item>>,
    input: NoInfer<Input>,
  ): List<Item> {
    // A bad name fails at once, and not at the first page.
    requestOf(operation, input);
    return new List((paging) => this.call(operation, { ...input, ...paging }));
  }

  follow<Input extends object, Item>(
    operation: RestOperation<Input, Page<Item>>,
    input: NoInfer<Input>,
    options: FollowOptions,
  ): AsyncIterable<Item> {
    requestOf(operation, input);
    return followEvents(
      (cursor) => this.send(operation, requestOf(operation, { ...input, cursor }), options.signal),
      options,
    );
  }

  /** A body too large to hold. It fails if the connection ends early. */
  async *download<Input extends object>(
    operation: RestOperation<Input, AsyncIterable<Uint8Array>>,
    input: NoInfer<Input>,
    signal?: AbortSignal,
  ): AsyncGenerator<Uint8Array> {
    const reader = (await this.send(operation, requestOf(operation, input), signal)).body?.getReader();
    if (!reader) return;
    try {
      for (;;) {
        const next = await this.reaching(signal, () => reader.read());
        if (next.done) return;
        yield next.value as Uint8Array;
      }
    } finally {
      await reader.cancel().catch(() => undefined);
    }
  }

  private async answer(
    operation: RestOperation,
    request: ApiRequest,
    signal?: AbortSignal,
  ): Promise<unknown> {
    const response = await this.send(operation, request, signal);
    const body = await this.reaching<ArrayBuffer | string>(signal, () =>
      operation.result.kind === 'file' ? response.arrayBuffer() : response.text(),
    );
    if (response.headers.get('content-type')?.startsWith('text/html')) throw unexpected(response, this.url);
    if (typeof body !== 'string') return new Uint8Array(body);
    const result = body === '' ? undefined : parseJson(body);
    const unread = (result as { unread?: UnreadStates } | null | undefined)?.unread;
    if (unread) this.onUnread?.(unread);
    return result;
  }

  private async send(
    { method, upload }: RestOperation,
    { path, body }: ApiRequest,
    signal?: AbortSignal,
  ): Promise<FetchResponse> {
    const token = typeof this.token === 'string' ? this.token : parseToken(await this.token());
    const response = await this.reaching(signal, () =>
      this.fetch(`${this.url}/api/v1${path}`, {
        method,
        signal,
        body: upload ? (body as Uint8Array<ArrayBuffer>) : body && stringifyJson(body),
        headers: {
          authorization: `Bearer ${token}`,
          ...(body && {
            'content-type': upload && !upload.json ? 'application/octet-stream' : 'application/json',
          }),
        },
      }),
    );
    if (response.ok) return response;
    throw await this.reaching(signal, () => errorOf(response, this.url));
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
