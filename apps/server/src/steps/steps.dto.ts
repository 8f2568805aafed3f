import { Text, WholeNumber } from '../http/validation.js';

export class StepDto {
  @Text("The run's id, or the start of it.")
  readonly id!: string;

  @WholeNumber('The step; 0 is before the first.')
  readonly step!: number;
}
