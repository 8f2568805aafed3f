import type { Operation, Requirement } from '#contract';
import type { Principal, StreamFormat } from '#core';
import type { Reader, Shown, StateReader } from '#redaction';
import type { Ledger, Partitions, Projection, ReadModels } from '#store';
import type { Paging } from './paging.js';

/** An operation on one state gets a reader of that state. */
type ReaderFor<Input> = Input extends { readonly state: string } ? StateReader : Reader;

/** Only an operation that is closed to readers may answer with values that no redactor has seen. */
type Answer<Needs, Result> = Needs extends 'read-raw' | 'read-backend' | 'administer'
  ? Result
  : Shown<Result>;

/** By the time that it is handled, a list has its limit and an upload is a Buffer. */
type Received<Input> = Input &
  ('limit' extends keyof Input ? Paging : unknown) &
  ('file' extends keyof Input ? { readonly file: Buffer } : unknown);

export interface QueryOptions {
  /** Reactors whose events the answer depends on. */
  readonly waitsFor?: readonly string[];
  /** It reads streams alone, so it does not wait for the projections, and has no tables. */
  readonly fromStreams?: true;
  /** It also answers for a state that has no event yet. */
  readonly anyState?: true;
  /** It also answers for a state that is set aside, whose rows it does not trust. */
  readonly evenSetAside?: true;
  /** What it waits for, if that is neither the state that the input names nor all in the caller's scope. */
  readonly concerns?: (input: { readonly id: string }) => Partitions;
  /** It looks into other states' values too. Beside a state of its own, it waits for them only briefly. */
  readonly opensOthers?: true;
}

export interface CommandContext<Input> {
  readonly ledger: Ledger;
  readonly models: ReadModels;
  readonly caller: Principal;
  /** The token that the caller sent. */
  readonly token?: string;
  /** Waits for the projections, as for a query. A state that the input names must exist, unless `anyState` is set. */
  readonly read: (options?: QueryOptions) => Promise<ReaderFor<Input>>;
}

export type Handler = { readonly operation: Operation } & (
  | {
      readonly kind: 'query';
      optionsFor(input: object): QueryOptions;
      handle(reader: Reader, input: object): Promise<unknown>;
    }
  | { readonly kind: 'command'; handle(context: CommandContext<unknown>, input: object): Promise<unknown> }
);

export function handleQuery<Input, Result, Needs extends Requirement>(
  operation: Operation<Input, Result, Needs>,
  handle: (
    reader: ReaderFor<Input>,
    input: Received<Input>,
  ) => Answer<Needs, Result> | Promise<Answer<Needs, Result>>,
  options: QueryOptions | ((input: Input) => QueryOptions) = {},
): Handler {
  return {
    kind: 'query',
    operation,
    optionsFor: (input) => (typeof options === 'function' ? options(input as Input) : options),
    handle: async (reader, input) => handle(reader as ReaderFor<Input>, input as Received<Input>),
  };
}

export function handleCommand<Input, Result>(
  operation: Operation<Input, Result>,
  handle: (context: CommandContext<Input>, input: Received<Input>) => Shown<Result> | Promise<Shown<Result>>,
): Handler {
  return {
    kind: 'command',
    operation,
    handle: async (context, input) => handle(context, input as Received<Input>),
  };
}

/** All that a feature adds to the server. */
export interface Feature<Projections extends Projection = Projection> {
  readonly formats?: readonly StreamFormat[];
  readonly projections?: readonly Projections[];
  readonly handlers: readonly Handler[];
}
