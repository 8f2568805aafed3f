import type { ForgetOrphans, OrphansQuery } from '#contract';
import type { Orphan } from '#terraform';
import { EditDto } from '../edits/edits.dto.js';
import { OneOf, TextList } from '../http/validation.js';

const Targets = (): PropertyDecorator => TextList('Only the orphans that these targets select.');

export class OrphansDto implements OrphansQuery {
  @Targets()
  readonly target?: string[];
}

export class ForgetOrphansDto extends EditDto implements ForgetOrphans {
  @Targets()
  readonly target?: string[];

  @OneOf('Only orphans of this mode.', ['managed', 'data'], { optional: true })
  readonly mode?: Orphan['mode'];
}
