import type { AtQuery, ImportQuery } from '#contract';
import { At, Flag, PageDto, Text, WholeNumber } from '../http/validation.js';

export class ListStatesDto extends PageDto {
  @Flag('Also list deleted states, and those never written.')
  readonly all?: boolean;
}

export class ExportDto implements AtQuery {
  @At()
  readonly at?: string;
}

export class RejectedWriteDto {
  @Text('The name of the state.')
  readonly state!: string;

  @WholeNumber('The number of the rejected write.', { min: 1 })
  readonly number!: number;
}

export class ImportDto implements ImportQuery {
  @Text('When the file was written.', { optional: true })
  readonly time?: string;

  @Text('The same for every file of one import, so that an interrupted import can be repeated.', {
    optional: true,
  })
  readonly batch?: string;

  @Flag('Allow adding to a state that has versions.')
  readonly replace?: boolean;

  @Flag('More files follow, so this one need not become current.')
  readonly more?: boolean;
}
