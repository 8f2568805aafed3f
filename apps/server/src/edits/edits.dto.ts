import type { EditTerms, RollbackRequest, TaintRequest } from '#contract';
import { Text, TextList, WholeNumber } from '../http/validation.js';

const OldVersion = (): PropertyDecorator => WholeNumber('The version to go back to.');

export class EditDto implements EditTerms {
  @Text('Why; kept with the version.', { optional: true })
  readonly reason?: string;

  @WholeNumber('Fail unless this is still the newest version.', { optional: true })
  readonly expectedVersion?: number;
}

export class TaintDto extends EditDto implements TaintRequest {
  @TextList('Modules, resources or instances.', { optional: false })
  readonly target!: string[];
}

export class RollbackPreviewDto {
  @OldVersion()
  readonly version!: number;
}

export class RollbackDto extends EditDto implements RollbackRequest {
  @OldVersion()
  readonly version!: number;
}
