import type { HoldRequest, ReleaseRequest } from '#contract';
import { Flag, Text } from '../http/validation.js';

export class HoldDto implements HoldRequest {
  @Text('Shown to whoever runs into the lock.')
  readonly reason!: string;

  @Text('user@host.', { optional: true, maxLength: 512 })
  readonly who?: string;
}

export class ReleaseDto implements ReleaseRequest {
  @Text('Of the lock.')
  readonly id!: string;

  @Flag('Needed for a lock that an engine holds.')
  readonly force?: boolean;

  @Text('Kept when a lock is broken.', { optional: true })
  readonly reason?: string;
}
