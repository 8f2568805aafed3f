import { Injectable } from '@nestjs/common';
import { Command, CommandBus, CommandHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { Pipeline, type Invocation } from '#bus';

class LedgerQuery<Result> extends Query<Result> {
  constructor(readonly invocation: Invocation<unknown, Result>) {
    super();
  }
}

class LedgerCommand<Result> extends Command<Result> {
  constructor(readonly invocation: Invocation<unknown, Result>) {
    super();
  }
}

/** Each bus has this one handler, so nothing reaches a feature without the pipeline's checks. */
@QueryHandler(LedgerQuery)
@CommandHandler(LedgerCommand)
export class PipelineHandler {
  constructor(private readonly pipeline: Pipeline) {}

  execute({ invocation }: LedgerQuery<unknown> | LedgerCommand<unknown>): Promise<unknown> {
    return this.pipeline.run(invocation);
  }
}

/** How every protocol asks for an operation. */
@Injectable()
export class Buses {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly pipeline: Pipeline,
  ) {}

  send<Input, Result>(invocation: Invocation<Input, Result>): Promise<Result> {
    return this.pipeline.handlerOf(invocation.operation).kind === 'query'
      ? this.queries.execute(new LedgerQuery(invocation))
      : this.commands.execute(new LedgerCommand(invocation));
  }
}
