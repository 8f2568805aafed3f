import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { Page, RawRecording, RunAttempt, RunStep, StepObject } from '#api';
import type { Principal } from '#domain';
import { Ledger } from '#ledger';
import { findRecordedRun, listAttempts, listStepObjects, listSteps, ReadModels } from '#projections';
import type { StepDto, StepsDto } from './steps.dto.js';

class RunList<Item, Subject = string> extends Query<Page<Item>> {
  constructor(
    readonly caller: Principal,
    readonly subject: Subject,
    readonly query: StepsDto,
  ) {
    super();
  }
}

export class ListSteps extends RunList<RunStep> {}

@QueryHandler(ListSteps)
class ListStepsHandler implements IQueryHandler<ListSteps> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, subject, query }: ListSteps): Promise<Page<RunStep>> {
    return listSteps(this.models, caller, subject, query);
  }
}

export class ListStepObjects extends RunList<StepObject, StepDto> {}

@QueryHandler(ListStepObjects)
class ListStepObjectsHandler implements IQueryHandler<ListStepObjects> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, subject, query }: ListStepObjects): Promise<Page<StepObject>> {
    return listStepObjects(this.models, caller, subject, query);
  }
}

export class ListAttempts extends RunList<RunAttempt> {}

@QueryHandler(ListAttempts)
class ListAttemptsHandler implements IQueryHandler<ListAttempts> {
  constructor(private readonly models: ReadModels) {}

  execute({ caller, subject, query }: ListAttempts): Promise<Page<RunAttempt>> {
    return listAttempts(this.models, caller, subject, query);
  }
}

export class ReadRecording extends Query<RawRecording> {
  constructor(
    readonly caller: Principal,
    readonly id: string,
  ) {
    super();
  }
}

@QueryHandler(ReadRecording)
class ReadRecordingHandler implements IQueryHandler<ReadRecording> {
  constructor(
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
  ) {}

  async execute({ caller, id }: ReadRecording): Promise<RawRecording> {
    const run = await findRecordedRun(this.models, caller, id);
    const { records } = await this.ledger.runs.history(run);
    await this.ledger.states.recordRawRead(run.head.state, caller, { via: 'recording', run: run.id });
    return { records };
  }
}

export const STEPS_HANDLERS = [
  ListStepsHandler,
  ListStepObjectsHandler,
  ListAttemptsHandler,
  ReadRecordingHandler,
];
