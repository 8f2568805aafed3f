import type { SecretsQuery } from '#contract';
import { Flag, PageDto, Text } from '../http/validation.js';

export class SecretsDto extends PageDto implements SecretsQuery {
  @Text('Only the secrets of what this target selects.', { optional: true })
  readonly address?: string;

  @Text('Only secrets in use that were last written longer ago than this, such as 90d.', { optional: true })
  readonly olderThan?: string;

  @Flag('Only secrets in use that cannot be read back.')
  readonly undetectable?: boolean;

  @Flag('Show the keys of sensitive maps in paths. Closed to readers, and recorded.')
  readonly reveal?: boolean;
}
