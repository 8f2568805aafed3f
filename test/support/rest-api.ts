import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type LoopbackServer, serveOnLoopback } from './network.js';
import { providerMirrors } from './tools.js';

type ApiObject = Record<string, any>;

export interface ApiRequest {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body?: ApiObject;
  /** Set once the request has been answered. */
  status?: number;
}

/** Which requests a fault applies to: by default, all of them. */
export interface RequestMatch {
  method?: string;
  where?: (request: ApiRequest) => boolean;
  /** Let this many matching requests through first. */
  skip?: number;
  times?: number;
  /** Carry the request out first, so that the fault only affects its answer. */
  afterEffect?: boolean;
}

interface Answer {
  status: number;
  body: unknown;
}

interface Fault extends RequestMatch {
  seen: number;
  act(request: ApiRequest): Promise<Answer | undefined>;
}

/** Needed once in each module that uses the provider. Not a constant: tools may be installed after this loads. */
export function restapiRequirement(): string {
  // conda-forge files the provider under hashicorp.
  const source = providerMirrors().length > 0 ? 'hashicorp/restapi' : 'Mastercard/restapi';
  return `terraform {
  required_providers {
    restapi = { source = "${source}" }
  }
}
`;
}

/**
 * A remote API for the real restapi provider, with faults on demand.
 * `POST /things` creates an object, with the `id` given or a new one; `GET`, `PUT` and `DELETE /things/ID` use it.
 */
export class RestApi {
  /** By id. Change them to make drift. */
  readonly objects = new Map<string, ApiObject>();
  readonly requests: ApiRequest[] = [];
  /** The number in the last id that was given out. */
  lastId = 0;
  private faults: Fault[] = [];
  private readFilters: ((object: ApiObject) => ApiObject)[] = [];
  private server!: LoopbackServer;

  static async start(): Promise<RestApi> {
    const api = new RestApi();
    api.server = await serveOnLoopback((request, response) => {
      api.serve(request, response).catch((error) => response.writeHead(400).end(String(error)));
    });
    return api;
  }

  get url(): string {
    return this.server.url;
  }

  stop(): Promise<void> {
    return this.server.stop();
  }

  /** A provider block for this API. `settings` are further lines, such as an alias. */
  provider(settings = ''): string {
    return `provider "restapi" {\n  uri = "${this.url}"\n  write_returns_object = true\n  ${settings}\n}\n`;
  }

  requestsOf(method: string): ApiRequest[] {
    return this.requests.filter((request) => request.method === method);
  }

  fail(match: RequestMatch, status = 500, message = 'scripted failure'): void {
    this.faults.push({ ...match, seen: 0, act: async () => ({ status, body: { error: message } }) });
  }

  delay(match: RequestMatch, ms: number): void {
    this.faults.push({ ...match, seen: 0, act: () => sleep(ms, undefined) });
  }

  /** Answers matching requests in any other way. */
  script(
    match: RequestMatch,
    answer: (request: ApiRequest, carryOut: () => Answer) => Promise<Answer>,
  ): void {
    this.faults.push({ ...match, seen: 0, act: (request) => answer(request, () => this.carryOut(request)) });
  }

  /** Keeps matching requests waiting until `release`. `reached` settles with the first. */
  hold(match: RequestMatch): { reached: Promise<ApiRequest>; held: ApiRequest[]; release(): void } {
    let release!: () => void;
    const released = new Promise<undefined>((resolve) => (release = () => resolve(undefined)));
    const held: ApiRequest[] = [];
    const reached = new Promise<ApiRequest>((resolve) => {
      const act = (request: ApiRequest): Promise<undefined> => {
        held.push(request);
        resolve(request);
        return released;
      };
      this.faults.push({ ...match, seen: 0, act });
    });
    return { reached, held, release };
  }

  /** Changes what `GET` shows, and not what is stored. */
  onRead(filter: (object: ApiObject) => ApiObject): void {
    this.readFilters.push(filter);
  }

  mask(field: string, placeholder = '*****FILTERED*****'): void {
    this.onRead((object) => (field in object ? { ...object, [field]: placeholder } : object));
  }

  /** Each read rotates the list further, and never shows the stored order of two or more items. */
  shuffle(field: string): void {
    let reads = 0;
    this.onRead((object) => {
      const list = object[field];
      if (!Array.isArray(list) || list.length < 2) return object;
      const cut = 1 + (reads++ % (list.length - 1));
      return { ...object, [field]: [...list.slice(cut), ...list.slice(0, cut)] };
    });
  }

  /** Ends every fault and read filter. Requests already held stay held. */
  heal(): void {
    this.faults = [];
    this.readFilters = [];
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await text(incoming);
    const request: ApiRequest = {
      method: incoming.method!,
      path: new URL(incoming.url!, this.url).pathname,
      headers: incoming.headers,
      body: body ? JSON.parse(body) : undefined,
    };
    this.requests.push(request);

    const fault = this.faults.find((candidate) => strikes(candidate, request));
    const effect = fault?.afterEffect ? this.carryOut(request) : undefined;
    const answer = (await fault?.act(request)) ?? effect ?? this.carryOut(request);
    request.status = answer.status;
    response
      .writeHead(answer.status, { 'content-type': 'application/json' })
      .end(JSON.stringify(answer.body));
  }

  private carryOut({ method, path, body }: ApiRequest): Answer {
    if (method === 'POST') {
      const id = String(body?.id ?? `object-${++this.lastId}`);
      if (this.objects.has(id)) return { status: 409, body: { error: `${id} already exists` } };
      return { status: 201, body: this.store(id, body) };
    }
    const id = decodeURIComponent(path.split('/').at(-1)!);
    const object = this.objects.get(id);
    if (!object) return { status: 404, body: { error: `${id} not found` } };
    if (method === 'GET') {
      return { status: 200, body: this.readFilters.reduce((shown, filter) => filter(shown), object) };
    }
    if (method !== 'DELETE') return { status: 200, body: this.store(id, body) };
    this.objects.delete(id);
    return { status: 200, body: {} };
  }

  private store(id: string, fields?: ApiObject): ApiObject {
    const object = { id, ...fields };
    this.objects.set(id, object);
    return object;
  }
}

/** Counts the request against the fault, if it matches. */
function strikes(fault: Fault, request: ApiRequest): boolean {
  const { method = request.method, where = () => true, skip = 0, times = Infinity } = fault;
  if (method !== request.method || !where(request)) return false;
  fault.seen += 1;
  return fault.seen > skip && fault.seen <= skip + times;
}
