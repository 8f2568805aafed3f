import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { AccessRule, Operation } from '#contract';
import {
  EVERY_STATE,
  grantsOf,
  inScope,
  may,
  LedgerError,
  requireEverywhere,
  requirePermission,
  requireRole,
  scopesWith,
  requireWithinRun,
  type Permission,
  type Principal,
} from '#core';
import { producersOfScope, Reader, Redactors, type Redactor } from '#redaction';
import {
  isAnyHeavy,
  isState,
  listPartitions,
  partitionsInScope,
  partitionsNamed,
  requireKnownState,
  type Ledger,
  type Partitions,
  type ReadModels,
  type Tables,
  type View,
} from '#store';
import type { Handler, QueryOptions } from './handlers.js';
import { namingUnread, unreadAt } from './unread.js';

/** One request for an operation, whichever protocol it came by. */
export interface Invocation<Input = unknown, Result = unknown> {
  readonly operation: Operation<Input, Result>;
  readonly caller: Principal;
  readonly input: Input;
  readonly token?: string;
  /** Aborts when the caller leaves, or the server stops. */
  readonly abandoned?: AbortSignal;
}

/** The fields that mean the same in every operation's input. */
interface CommonInput {
  readonly state?: string;
  readonly reveal?: boolean;
  /** Narrows a list further than the caller's scope. */
  readonly scope?: string;
  readonly file?: Uint8Array;
}

/** Answers on another thread. It takes only the operations that it `serves`. */
export interface HeavyQueries {
  serves(operation: Operation): boolean;
  answer(invocation: Invocation): Promise<unknown>;
}

const TOO_HEAVY = Symbol('too heavy');
const MAX_KEPT_REDACTORS = 32;
const HEAVY_UPLOAD_BYTES = 16 * 1024 * 1024;

function permissionOf({ needs }: AccessRule): Permission | undefined {
  return needs === 'token' || needs === 'nothing' ? undefined : needs;
}

/** What a reader waits for, and whether that is its one subject or a list's many. */
function subjectOf(
  caller: Principal,
  input: CommonInput,
  { concerns }: QueryOptions,
): { partitions: Partitions; isOne: boolean } {
  if (input.state !== undefined && !concerns)
    return { partitions: partitionsNamed(input.state), isOne: true };
  if (!concerns) return { partitions: partitionsInScope(caller, input.scope), isOne: false };
  const chosen = concerns(input as { id: string });
  return { partitions: sql`(${chosen} AND ${partitionsInScope(caller)})`, isOne: true };
}

/**
 * Revealing only some states of a list would pass for "not found" in the others. It is decided before anything is
 * looked for, or the refusal would confirm a guess.
 */
function requireAllRevealable(tables: Tables, caller: Principal, partitions: Partitions): void {
  if (grantsOf(caller).length === 1) return;
  const closed = listPartitions(tables, partitions).find(
    (name) => isState(name) && !may(caller, 'read-raw', name),
  );
  if (closed === undefined) return;
  throw new LedgerError('forbidden', 'forbidden', `This would reveal ${closed}, where your role may not.`, {
    remedy: `Narrow it with --scope or --state, to within ${scopesWith(caller, 'read-raw').join(' or ')}.`,
  });
}

/** A protocol calls this too, before it reads a body. */
export function authorize(rule: AccessRule, caller: Principal, state?: string): void {
  if (rule.needs === 'nothing') return;
  const permission = permissionOf(rule);
  if (permission) requireRole(caller, permission);
  if (state !== undefined) requirePermission(caller, permission ?? 'query', state);
  if (rule.wholeStore) requireEverywhere(caller, permission ?? 'query');
  requireWithinRun(caller, { permission, state, isDeposit: rule.lateDeposit === true });
}

/** What the buses do for every operation, so that no handler can forget it. */
export class Pipeline {
  private readonly handlers: ReadonlyMap<Operation, Handler>;
  private readonly redactors: Redactors;

  constructor(
    handlers: readonly Handler[],
    private readonly services: {
      readonly ledger: Ledger;
      readonly models: ReadModels;
      readonly heavy?: HeavyQueries;
    },
  ) {
    this.handlers = new Map(handlers.map((handler) => [handler.operation, handler]));
    this.redactors = new Redactors(services.ledger.vaults);
  }

  handlerOf(operation: Operation): Handler {
    const handler = this.handlers.get(operation);
    if (!handler) throw new Error(`No feature handles "${operation.summary}"`);
    return handler;
  }

  async run<Input, Result>(invocation: Invocation<Input, Result>): Promise<Result> {
    const { operation, token } = invocation;
    const { ledger, models, heavy } = this.services;
    const given = invocation.input as CommonInput;
    const state = given.state?.normalize('NFC');
    const input = state === undefined ? given : { ...given, state };
    const caller: Principal = {
      ...invocation.caller,
      purpose: { permission: permissionOf(operation), state },
    };
    authorize(operation, caller, state);
    if (input.reveal) (state === undefined ? requireRole : requirePermission)(caller, 'read-raw');

    if ((input.file?.length ?? 0) >= HEAVY_UPLOAD_BYTES && heavy?.serves(operation))
      return (await heavy.answer(invocation)) as Result;

    const handler = this.handlerOf(operation);
    const result = await models.read(async (view) => {
      const read = async (options: QueryOptions = {}): Promise<Reader> => {
        // With a state as its filter, a list looks into no other.
        const isFiltered = state !== undefined && operation.stateIsFilter;
        const reader = await this.reader(
          view,
          caller,
          input,
          isFiltered ? { ...options, opensOthers: undefined } : options,
          invocation.abandoned,
        );
        if (state === undefined || operation.stateIsFilter) return reader;
        if (!options.anyState && !options.fromStreams) requireKnownState(reader.tables, caller, state);
        return reader.on(state);
      };
      if (handler.kind === 'command') return handler.handle({ ledger, models, caller, token, read }, input);

      const options = handler.optionsFor(input);
      const reader = await read(options);
      if (heavy?.serves(operation) && !options.fromStreams) {
        const { partitions, isOne } = subjectOf(caller, input, options);
        if ((isOne || options.opensOthers) && isAnyHeavy(reader.tables, partitions)) return TOO_HEAVY;
      }
      const answer = await handler.handle(reader, input);
      return options.evenSetAside ? answer : namingUnread(answer, reader.unread);
    });
    return (result === TOO_HEAVY ? await heavy?.answer(invocation) : result) as Result;
  }

  /** For the server's own work. */
  read<Result>(
    caller: Principal,
    { state, ...options }: QueryOptions & { readonly state?: string },
    use: (reader: Reader) => Result | Promise<Result>,
  ): Promise<Result> {
    return this.services.models.read(async (view) =>
      use(await this.reader(view, caller, { state }, options)),
    );
  }

  /** A reader that sees every write that was acknowledged before the call, and what the named reactors made of it. */
  private async reader(
    view: View,
    caller: Principal,
    input: CommonInput,
    options: QueryOptions,
    abandoned?: AbortSignal,
  ): Promise<Reader> {
    const { ledger } = this.services;
    const { redactors } = this;
    const reading = {
      ledger,
      view,
      redactors,
      caller,
      abandoned,
      reveal: input.reveal,
      revealed: new Set<string>(),
      hiding: new LRUCache<string, Promise<Redactor>>({ max: MAX_KEPT_REDACTORS }),
    };
    if (options.fromStreams) return new Reader({ ...reading, unread: new Set() });

    const { partitions, isOne } = subjectOf(caller, input, options);
    const opensOthers = options.opensOthers === true;
    const waiting = { reactors: options.waitsFor, glances: isOne && opensOthers };
    const mayLack = !isOne || options.evenSetAside;
    const alsoProjected = opensOthers && !isOne ? producersOfScope(caller, input.scope) : undefined;
    const moment = await (mayLack
      ? view.waitFor(partitions, { ...waiting, alsoProjected })
      : view.require(partitions, waiting));
    if (input.reveal && !isOne) requireAllRevealable(moment.tables, caller, partitions);
    const unread = unreadAt(moment, caller, { glanced: waiting.glances, opensOthers });
    for (const name of unread)
      if (mayLack ? !inScope(input.scope ?? EVERY_STATE, name) : name === input.state) unread.delete(name);
    return new Reader({ ...reading, moment, unread });
  }
}
