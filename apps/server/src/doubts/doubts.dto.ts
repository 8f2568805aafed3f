import type { RepeatDoubts, SettleDoubts } from '#contract';
import { OneOf, Text, TextList } from '../http/validation.js';

export class RepeatDoubtsDto implements RepeatDoubts {
  @TextList('The ids of the doubts. Those that are not open are passed over.', { optional: false })
  readonly ids!: string[];
}

export class SettleDoubtsDto extends RepeatDoubtsDto implements SettleDoubts {
  @OneOf('The object was imported, a lookup showed that there is none, or a person decided.', [
    'adopted',
    'absent',
    'dismissed',
  ])
  readonly how!: SettleDoubts['how'];

  @Text('Why; kept in the log. Required to dismiss.', { optional: true })
  readonly reason?: string;
}
