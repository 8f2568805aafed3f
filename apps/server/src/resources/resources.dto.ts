import type {
  AttributeHistoryQuery,
  BlameQuery,
  DiffQuery,
  ResourcesQuery,
  SearchQuery,
  ShowQuery,
} from '#contract';
import { At, PageDto, RevealingPageDto, Text, TextList } from '../http/validation.js';

const Address = (): PropertyDecorator =>
  Text('A target such as module.app.aws_instance.web[0], or output.NAME.');
const Targets = (): PropertyDecorator => TextList('Only what these targets select.');

export class ResourcesDto extends PageDto implements ResourcesQuery {
  @At()
  readonly at?: string;

  @Targets()
  readonly target?: string[];

  @Text('Only objects of this provider, such as aws or aws.eu.', { optional: true })
  readonly provider?: string;
}

export class OutputsDto extends RevealingPageDto {
  @At()
  readonly at?: string;
}

export class ShowDto extends OutputsDto implements ShowQuery {
  @Address()
  readonly address!: string;
}

export class DiffDto extends RevealingPageDto implements DiffQuery {
  @Text('A version, a time or an age; 0 is the empty state.')
  readonly from!: string;

  @Text('A version, a time or an age.')
  readonly to!: string;

  @Targets()
  readonly target?: string[];
}

export class BlameDto extends RevealingPageDto implements BlameQuery {
  @Address()
  readonly address!: string;

  @Text('A field path, such as ingress[0].cidr_blocks. Every attribute by default.', { optional: true })
  readonly path?: string;
}

export class AttributeHistoryDto extends PageDto implements AttributeHistoryQuery {
  @Text('One resource instance, such as aws_db_instance.main[0].')
  readonly address!: string;

  @Text('The name of a top-level attribute.')
  readonly attribute!: string;
}

export class SearchDto extends RevealingPageDto implements SearchQuery {
  @Text('A whole attribute value, such as an id.')
  readonly value!: string;

  @Text('Search only this state.', { optional: true })
  readonly state?: string;
}
