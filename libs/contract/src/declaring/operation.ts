import type { Permission } from '#core';
import type { Page } from '../common.js';
import type { Fields, ValuesOf } from './fields.js';

/** `token`: any valid one. `nothing`: the operation is public. */
export type Requirement = Permission | 'token' | 'nothing';

/** The state that an input names must also be in the caller's scope. */
export interface AccessRule<Needs extends Requirement = Requirement> {
  readonly needs: Needs;
  /** It concerns the store as a whole, so it is closed to a scoped token. */
  readonly wholeStore?: true;
  /** It stays open to the token of a fenced run, which may hold the only record of a real object. */
  readonly lateDeposit?: true;
}

/** Something that the buses can be asked to do. */
export interface Operation<
  Input = unknown,
  Result = unknown,
  Needs extends Requirement = Requirement,
> extends AccessRule<Needs> {
  readonly summary: string;
  /** Its input's `state` only narrows a list, and need not exist. */
  readonly stateIsFilter?: boolean;
  /** For the compiler alone. */
  readonly types?: { readonly input: Input; readonly result: Result };
}

/** `name` is that of an exported type, which the OpenAPI document refers to. */
export interface ResultForm<Result = unknown> {
  readonly kind: 'json' | 'page' | 'events' | 'file' | 'nothing';
  readonly name?: string;
  readonly mediaType?: string;
  readonly value?: Result;
}

export const returns = {
  json: <Result>(name: string): ResultForm<Result> => ({ kind: 'json', name }),
  page: <Item>(name: string): ResultForm<Page<Item>> => ({ kind: 'page', name }),
  /** Server-sent events. The handler gives pages, and is asked again as the log grows. */
  events: <Item>(name: string): ResultForm<Page<Item>> => ({ kind: 'events', name }),
  file: (mediaType = 'application/json'): ResultForm<Uint8Array> => ({ kind: 'file', mediaType }),
  /** A file that is too large to hold. */
  download: (mediaType: string): ResultForm<AsyncIterable<Uint8Array>> => ({ kind: 'file', mediaType }),
  /** JSON of an exported type, which is sent while it is being made. */
  streamed: (name: string): ResultForm<AsyncIterable<Uint8Array>> => ({
    kind: 'file',
    name,
    mediaType: 'application/json',
  }),
  nothing: (): ResultForm<void> => ({ kind: 'nothing' }),
};

/** A large body, which the handler gets as bytes in `file`. */
export interface Upload {
  /** By default as for a state. */
  readonly limit?: { readonly bytes: number; readonly remedy: string };
  /** The exported type that it holds, if it is JSON. */
  readonly json?: string;
}

export interface RestOperation<
  Input = unknown,
  Result = unknown,
  Needs extends Requirement = Requirement,
> extends Operation<Input, Result, Needs> {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** Below `/api/v1`. */
  readonly path: string;
  /** Only those of the path's parameters that are not plain text. */
  readonly params?: Fields;
  readonly query?: Fields;
  readonly body?: Fields;
  readonly upload?: Upload;
  readonly result: ResultForm;
  /** It answers with 201. */
  readonly creates?: true;
}

type ParameterOf<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParameterOf<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

type InputOf<Route, Params, Query, Body, File> = Readonly<
  Record<Exclude<ParameterOf<Route>, keyof Params>, string>
> &
  ValuesOf<Params> &
  ValuesOf<Query> &
  ValuesOf<Body> &
  (File extends Upload ? { readonly file: Uint8Array } : unknown);

/** Declares an operation of the REST API. Its route, validation, documentation and client call all come from this. */
export function operation<
  Route extends `${RestOperation['method']} /${string}`,
  Result,
  Needs extends Requirement,
  Params extends Fields = Record<never, never>,
  Query extends Fields = Record<never, never>,
  Body extends Fields = Record<never, never>,
  File extends Upload | undefined = undefined,
>(
  route: Route,
  declaration: AccessRule<Needs> &
    Pick<RestOperation, 'summary' | 'creates'> & {
      params?: Params;
      query?: Query;
      body?: Body;
      upload?: File;
      result: ResultForm<Result>;
    },
): RestOperation<InputOf<Route, Params, Query, Body, File>, Result, Needs> {
  const [method, path] = route.split(' ') as [RestOperation['method'], string];
  return { ...declaration, method, path, stateIsFilter: !path.includes(':state') };
}
