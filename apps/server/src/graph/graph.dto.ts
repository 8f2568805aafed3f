import type { GraphQuery, ImpactQuery, LinksQuery } from '#contract';
import type { DrawingFormat } from '#terraform';
import { At, Flag, OneOf, PageDto, Text, TextList, WholeNumber } from '../http/validation.js';

export class GraphDto implements GraphQuery {
  @At()
  readonly at?: string;

  @TextList('Only these objects, what they depend on and what depends on them.')
  readonly target?: string[];

  @WholeNumber('How many edges away from the targets to go.', { optional: true })
  readonly depth?: number;

  @Flag('Keep the edges that longer paths imply.')
  readonly allEdges?: boolean;
}

export class DrawingDto extends GraphDto {
  @OneOf('The language to draw in.', ['dot', 'mermaid'])
  readonly format!: DrawingFormat;
}

export class ImpactDto implements ImpactQuery {
  @At()
  readonly at?: string;

  @TextList('What would be replaced.', { optional: false })
  readonly target!: string[];
}

export class LinksDto extends PageDto implements LinksQuery {
  @Text('Only the links that read this output of the state.', { optional: true })
  readonly output?: string;
}
