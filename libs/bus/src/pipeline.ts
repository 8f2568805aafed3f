import type { AccessRule, Operation } from '#contract';
import { requirePermission, requireScope, requireWithinRun, type Principal } from '#core';
import { Reader, Redactors } from '#redaction';
import { requireKnownState, type Ledger, type Reactors, type ReadModels } from '#store';
import type { Handler, QueryOptions } from './handlers.js';

/** One request for an operation, whichever protocol it came by. */
export interface Invocation<Input = unknown, Result = unknown> {
  readonly operation: Operation<Input, Result>;
  readonly caller: Principal;
  readonly input: Input;
  readonly token?: string;
}

/** The fields that mean the same in every operation's input. */
interface CommonInput {
  readonly state?: string;
  readonly reveal?: boolean;
}

/** A protocol calls this too, before it reads a body. */
export function authorize(
  { needs, wholeStore, lateDeposit }: AccessRule,
  caller: Principal,
  state?: string,
): void {
  if (needs === 'nothing') return;
  const permission = needs === 'token' ? undefined : needs;
  if (permission) requirePermission(caller, permission);
  if (state !== undefined) requireScope(caller, state);
  if (wholeStore) requireScope(caller);
  requireWithinRun(caller, { permission, state, isDeposit: lateDeposit === true });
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
      readonly reactors: Pick<Reactors, 'catchUp'>;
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

  async run<Input, Result>({ operation, caller, input, token }: Invocation<Input, Result>): Promise<Result> {
    const { ledger, models } = this.services;
    const { reveal, state: named } = input as CommonInput;
    const state = named?.normalize('NFC');
    authorize(operation, caller, state);
    if (reveal) requirePermission(caller, 'read-raw');

    const read = async ({ anyState, ...options }: QueryOptions = {}): Promise<Reader> => {
      const reader = await this.reader(caller, options, reveal);
      if (state === undefined || operation.stateIsFilter) return reader;
      if (!anyState && !options.fromStreams) requireKnownState(reader.tables, caller, state);
      return reader.on(state);
    };
    const received = state === undefined ? (input as object) : { ...input, state };
    return (await this.handlerOf(operation).handle(
      { ledger, models, caller, token, read },
      received,
    )) as Result;
  }

  /** A reader that sees every write that was acknowledged before the call, and what the named reactors made of it. */
  async reader(
    caller: Principal,
    { waitsFor = [], fromStreams }: QueryOptions = {},
    reveal = false,
  ): Promise<Reader> {
    const { models, reactors } = this.services;
    for (const name of waitsFor) await reactors.catchUp(name);
    const tables = fromStreams ? undefined : await models.current();
    return new Reader({ models, redactors: this.redactors, caller, tables, reveal, revealed: new Set() });
  }
}
