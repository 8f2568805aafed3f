import type { LogQuery, VerifyQuery } from '#contract';
import { Flag, PageDto, Text, TextList } from '../http/validation.js';

export class EventsDto extends PageDto implements LogQuery {
  @Text("Only this state's events, and those of its runs.", { optional: true })
  readonly state?: string;

  @Text('Only the events of this run.', { optional: true })
  readonly run?: string;

  @Text('Only events by this actor.', { optional: true })
  readonly actor?: string;

  @Text('Only events that concern this module, resource or instance.', { optional: true })
  readonly address?: string;

  @TextList('Only events of these types.')
  readonly type?: string[];

  @Text('A time, or an age such as 2d.', { optional: true })
  readonly since?: string;

  @Text('A time, or an age such as 2d.', { optional: true })
  readonly until?: string;
}

export class LogDto extends EventsDto {
  @Flag('List backwards from the newest event.')
  readonly newestFirst?: boolean;
}

export class VerifyDto implements VerifyQuery {
  @Text('An earlier checkpoint, which the log must still begin with.', { optional: true })
  readonly checkpoint?: string;
}
