import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Type } from 'class-transformer';
import {
  ArrayMaxSize,
  IsArray,
  IsBoolean,
  IsObject,
  IsOptional,
  IsString,
  Matches,
  ValidateNested,
} from 'class-validator';
import type { StartRun } from '#contract';
import type { ArtifactKind, RunCommand, RunContext } from '#recording';
import { OneOf, Text } from '../http/validation.js';

const MAX_PROVIDERS = 500;
const LABEL = { maxLength: 512 };

function Nested(type: new () => object, { optional = false } = {}): PropertyDecorator {
  const rules = [Type(() => type), IsObject(), ValidateNested()];
  return applyDecorators(
    ApiProperty({ type, required: !optional }),
    ...(optional ? [IsOptional()] : []),
    ...rules,
  );
}

const YesOrNo = (description: string): PropertyDecorator =>
  applyDecorators(ApiProperty({ type: Boolean, description }), IsBoolean());

class EngineDto {
  @OneOf('The engine.', ['terraform', 'tofu'])
  readonly name!: RunContext['engine']['name'];

  @Text('Its version.', LABEL)
  readonly version!: string;
}

class ProviderDto {
  @Text('Its source address.', LABEL)
  readonly source!: string;

  @Text('Its version.', LABEL)
  readonly version!: string;
}

class GitDto {
  @Text('The commit that is checked out.', LABEL)
  readonly commit!: string;

  @Text('Its branch.', { ...LABEL, optional: true })
  readonly branch?: string;

  @YesOrNo('Whether the working tree differs from the commit, or may.')
  readonly dirty!: boolean;

  @OneOf('What the runner could not check.', ['changes', 'commit'], { optional: true })
  readonly unchecked?: 'changes' | 'commit';
}

class RunContextDto implements RunContext {
  @Nested(EngineDto)
  readonly engine!: EngineDto;

  @ApiProperty({ type: [ProviderDto] })
  @Type(() => ProviderDto)
  @IsArray()
  @ArrayMaxSize(MAX_PROVIDERS)
  @ValidateNested({ each: true })
  readonly providers!: ProviderDto[];

  @YesOrNo('Whether provider calls are recorded.')
  readonly tapped!: boolean;

  @ApiProperty({ type: Boolean, required: false, description: 'Whether OpenTofu encrypts the state.' })
  @IsOptional()
  @IsBoolean()
  readonly encryptsState?: boolean;

  @ApiProperty({ type: [String], description: "The engine's arguments, without the values of variables." })
  @IsArray()
  @IsString({ each: true })
  readonly args!: string[];

  @Nested(GitDto, { optional: true })
  readonly git?: GitDto;

  @Text("The CI job's page.", { optional: true })
  @Matches(/^https?:\/\//)
  readonly ciUrl?: string;

  @Text('The machine.', { optional: true })
  readonly host?: string;

  @Text('The working directory.', { optional: true })
  readonly directory?: string;
}

export class StartRunDto implements StartRun {
  @OneOf('What the run does.', ['plan', 'apply', 'destroy', 'drift-check', 'adopt'])
  readonly command!: RunCommand;

  @Nested(RunContextDto)
  readonly context!: RunContextDto;

  @Text('The SHA-256 of the saved plan that is applied, in hex.', { optional: true, maxLength: 64 })
  readonly planFileSha256?: string;

  @Text('The run that this one finishes.', { optional: true, maxLength: 36 })
  readonly resumes?: string;
}

export class ArtifactDto {
  @Text("The run's id.")
  readonly id!: string;

  @OneOf('Which file.', ['plan-json', 'plan-file'])
  readonly kind!: ArtifactKind;
}
