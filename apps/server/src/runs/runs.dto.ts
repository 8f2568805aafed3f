import type { CallQuery, RecoverRun } from '#contract';
import { Flag, PageDto, Reveal, Text, WholeNumber } from '../http/validation.js';

export class ShowRunDto {
  @Reveal()
  readonly reveal?: boolean;
}

export class CallFilterDto extends PageDto {
  @Text('Only the calls for this instance.', { optional: true })
  readonly address?: string;

  @WholeNumber('Only this call.', { optional: true })
  readonly call?: number;

  @Flag('Only mutations, and calls that failed, were retried or were changed by a rule.')
  readonly notable?: boolean;
}

export class CallsDto extends CallFilterDto implements CallQuery {
  @Flag('In the order of their last change, so that a call comes again after each.')
  readonly byChange?: boolean;

  @Reveal()
  readonly reveal?: boolean;
}

export class RecoverDto implements RecoverRun {
  @WholeNumber('The revision of the preview; the recovery is refused if the run or its state has changed.', {
    optional: true,
  })
  readonly revision?: number;

  @Flag("Do not wait for the run's lease to pass.")
  readonly force?: boolean;

  @Flag("Release the lock and give up the run's results.")
  readonly dismiss?: boolean;

  @Text('Why; kept with the version.', { optional: true })
  readonly reason?: string;
}
