import type { DriftQuery } from '#contract';
import { Flag, PageDto, Text, TextList } from '../http/validation.js';

export class DriftDto extends PageDto implements DriftQuery {
  @Flag('Also findings that have ended.')
  readonly all?: boolean;

  @TextList('Only what these targets select.')
  readonly target?: string[];

  @Text('Only findings that this run, or a later one, has seen.', { optional: true })
  readonly run?: string;
}
