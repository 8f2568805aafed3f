import type { Type } from '@nestjs/common';
import { CommandHandler, QueryHandler, type Command, type Query } from '@nestjs/cqrs';
import { Ledger, Reactors } from '#ledger';
import { ReadModels } from '#projections';

interface HandlerServices {
  readonly ledger: Ledger;
  readonly models: ReadModels;
  readonly reactors: Reactors;
}

type Handle<Args extends unknown[], Result> = (services: HandlerServices, ...args: Args) => Promise<Result>;

/** The class of a command or query, with the provider that handles it on its bus. */
export interface MessageClass<Args extends unknown[], Message> {
  new (...args: Args): Message;
  readonly handler: Type;
}

function define<Args extends unknown[], Result>(
  handles: (message: Type) => ClassDecorator,
  handle: Handle<Args, Result>,
): MessageClass<Args, unknown> {
  class Message {
    readonly args: Args;

    constructor(...args: Args) {
      this.args = args;
    }
  }

  @handles(Message)
  class Handler implements HandlerServices {
    constructor(
      readonly ledger: Ledger,
      readonly models: ReadModels,
      readonly reactors: Reactors,
    ) {}

    execute({ args }: Message): Promise<Result> {
      return handle(this, ...args);
    }
  }

  return Object.assign(Message, { handler: Handler });
}

/** Declares a command by its handler: the class takes the handler's arguments and carries its result type. */
export function defineCommand<Args extends unknown[], Result>(
  handle: Handle<Args, Result>,
): MessageClass<Args, Command<Result>> {
  return define(CommandHandler, handle) as MessageClass<Args, Command<Result>>;
}

export function defineQuery<Args extends unknown[], Result>(
  handle: Handle<Args, Result>,
): MessageClass<Args, Query<Result>> {
  return define(QueryHandler, handle) as MessageClass<Args, Query<Result>>;
}

/** The providers for all that the given `*.handlers` files export. */
export function handlersOf(...files: Record<string, { readonly handler: Type }>[]): Type[] {
  return files.flatMap((file) => Object.values(file)).map(({ handler }) => handler);
}
