import { applyDecorators, ValidationPipe, type ValidationError } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import {
  ArrayMaxSize,
  ArrayMinSize,
  IsBoolean,
  IsIn,
  IsInt,
  IsString,
  Max,
  MaxLength,
  Min,
  ValidateIf,
} from 'class-validator';
import { LedgerError } from '#core';
import type { Paging } from '#projections';

const MAX_TEXT_LENGTH = 4096;
const MAX_LIST_LENGTH = 100;
const DEFAULT_PAGE_SIZE = 200;
const MAX_PAGE_SIZE = 1000;

function problemsOf({ constraints = {}, children = [] }: ValidationError): string[] {
  return [...Object.values(constraints).slice(0, 1), ...children.flatMap(problemsOf)];
}

function exceptionFactory(errors: ValidationError[]): LedgerError {
  const problems = errors.flatMap(problemsOf).join('; ');
  return new LedgerError('invalid', 'bad_request', `The request is not valid: ${problems}.`, {
    remedy: 'See /api/v1/docs for what the route takes.',
  });
}

const OPTIONS = { transform: true, whitelist: true, exceptionFactory };

/** Refuses unknown fields: a misspelt filter must not quietly widen a query. */
export const validationPipe: ValidationPipe = new ValidationPipe({ ...OPTIONS, forbidNonWhitelisted: true });

/** Drops unknown fields. It is for custom parameter decorators, which the global pipe leaves alone. */
export const lenientValidationPipe: ValidationPipe = new ValidationPipe({
  ...OPTIONS,
  validateCustomDecorators: true,
});

interface FieldOptions {
  readonly optional?: boolean;
}

/** Each of these decorators both validates a DTO's field and describes it in the OpenAPI document. */
function field(
  schema: object,
  description: string,
  { optional = false }: FieldOptions,
  ...rules: PropertyDecorator[]
): PropertyDecorator {
  const presence = ValidateIf((_dto: unknown, value: unknown) => !optional || value !== undefined);
  return applyDecorators(ApiProperty({ ...schema, description, required: !optional }), presence, ...rules);
}

export function Text(
  description: string,
  options: FieldOptions & { maxLength?: number } = {},
): PropertyDecorator {
  const { maxLength = MAX_TEXT_LENGTH } = options;
  return field({ type: String, maxLength }, description, options, IsString(), MaxLength(maxLength));
}

/** In a query string, a repeated parameter. One that is not optional needs an item. */
export function TextList(description: string, { optional = true }: FieldOptions = {}): PropertyDecorator {
  const toList = Transform(({ value }: { value: unknown }) => (value === undefined ? value : [value].flat()));
  const rules = [
    IsString({ each: true }),
    MaxLength(MAX_TEXT_LENGTH, { each: true }),
    ArrayMinSize(optional ? 0 : 1),
    ArrayMaxSize(MAX_LIST_LENGTH),
  ];
  return field({ type: [String] }, description, { optional }, toList, ...rules);
}

export function OneOf(
  description: string,
  values: readonly string[],
  options: FieldOptions = {},
): PropertyDecorator {
  return field({ type: String, enum: values }, description, options, IsIn(values));
}

/** Optional; in a query string, `true` or `false`. */
export function Flag(description: string): PropertyDecorator {
  const toBoolean = Transform(({ value }: { value: unknown }) =>
    value === 'true' ? true : value === 'false' ? false : value,
  );
  return field({ type: Boolean }, description, { optional: true }, toBoolean, IsBoolean());
}

export function WholeNumber(
  description: string,
  options: FieldOptions & { min?: number; max?: number } = {},
): PropertyDecorator {
  const { min = 0, max = Number.MAX_SAFE_INTEGER } = options;
  const toNumber = Transform(({ value }: { value: unknown }) =>
    typeof value === 'string' && value ? Number(value) : value,
  );
  return field(
    { type: 'integer', minimum: min, maximum: max },
    description,
    options,
    toNumber,
    IsInt(),
    Min(min),
    Max(max),
  );
}

export class PageDto implements Paging {
  @Text('The nextCursor of the previous page.', { optional: true })
  readonly cursor?: string;

  @WholeNumber(`The size of the page; ${DEFAULT_PAGE_SIZE} by default.`, {
    optional: true,
    min: 1,
    max: MAX_PAGE_SIZE,
  })
  readonly limit: number = DEFAULT_PAGE_SIZE;
}

export const At = (): PropertyDecorator =>
  Text('A version, a time, or an age such as 2d. The newest version by default.', { optional: true });

export const Reveal = (): PropertyDecorator => Flag('Show secrets. Closed to readers, and recorded.');

export class RevealingPageDto extends PageDto {
  @Reveal()
  readonly reveal?: boolean;
}
