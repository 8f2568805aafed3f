import { plainToInstance, Transform, Type } from 'class-transformer';
import {
  ArrayMaxSize,
  ArrayMinSize,
  IsArray,
  IsBoolean,
  IsIn,
  IsInt,
  IsObject,
  IsString,
  Matches,
  Max,
  MaxLength,
  Min,
  MinLength,
  ValidateIf,
  ValidateNested,
  validateSync,
  type ValidationError,
} from 'class-validator';
import type { Fields, FieldSchema, ValuesOf } from '#contract';
import { getOrAdd, LedgerError } from '#core';

type Dto = new () => object;

const converted = (convert: (value: unknown) => unknown): PropertyDecorator =>
  Transform(({ value }: { value: unknown }) => convert(value));

const when = <Bound>(
  bound: Bound | undefined,
  rule: (bound: Bound) => PropertyDecorator,
): PropertyDecorator[] => (bound === undefined ? [] : [rule(bound)]);

/** A query string has only texts, so these also read a number or a flag from one. With `each`, for a list's items. */
function rulesOf(field: FieldSchema, each = false): PropertyDecorator[] {
  switch (field.type) {
    case 'string':
      if (field.enum) return [IsIn(field.enum, { each })];
      return [
        IsString({ each }),
        ...when(field.maxLength, (length) => MaxLength(length, { each })),
        ...when(field.minLength, (length) => MinLength(length, { each })),
        ...when(field.form, ({ pattern, wording }) =>
          Matches(pattern, { each, message: `$property must ${wording}` }),
        ),
      ];
    case 'integer':
      return [
        converted((value) => (typeof value === 'string' && value ? Number(value) : value)),
        IsInt(),
        ...when(field.minimum, Min),
        ...when(field.maximum, Max),
      ];
    case 'boolean':
      return [
        converted((value) => (value === 'true' ? true : value === 'false' ? false : value)),
        IsBoolean(),
      ];
    case 'array':
      return [
        converted((value) => (value === undefined ? value : [value].flat())),
        ...(field.items ? rulesOf(field.items, true) : []),
        IsArray(),
        ...when(field.minItems, ArrayMinSize),
        ...when(field.maxItems, ArrayMaxSize),
      ];
    case 'object':
      return [Type(() => dtoOf(field.fields ?? {})), IsObject({ each }), ValidateNested({ each })];
  }
}

const dtos = new WeakMap<Fields, Dto>();

/** The class that class-validator checks these fields by. It is made on first use, to keep starts quick. */
function dtoOf(fields: Fields): Dto {
  return getOrAdd(dtos, fields, () => {
    const dto: Dto = function Input() {} as unknown as Dto;
    for (const [name, field] of Object.entries(fields)) {
      const isMissing = (value: unknown): boolean =>
        value === undefined || (value === null && field.takesNull === true);
      const presence = ValidateIf((_input: unknown, value: unknown) => !field.optional || !isMissing(value));
      for (const rule of [presence, ...rulesOf(field)]) rule(dto.prototype as object, name);
    }
    return dto;
  });
}

function problemsOf({ constraints = {}, children = [] }: ValidationError): string[] {
  return [...Object.values(constraints).slice(0, 1), ...children.flatMap(problemsOf)];
}

/** Unknown fields are refused by default: a misspelt filter must not quietly widen a query. */
export function validated<Declared extends Fields>(
  fields: Declared,
  given: unknown,
  unknown: 'refuse' | 'drop' = 'refuse',
): ValuesOf<Declared> {
  const input = plainToInstance(dtoOf(fields), given ?? {});
  const errors = validateSync(input, { whitelist: true, forbidNonWhitelisted: unknown === 'refuse' });
  if (errors.length > 0) {
    throw new LedgerError(
      'invalid',
      'bad_request',
      `The request is not valid: ${errors.flatMap(problemsOf).join('; ')}.`,
      {
        remedy: 'See /api/v1/docs for what the route takes.',
      },
    );
  }
  const defaults = Object.entries(fields).flatMap(([name, field]) =>
    field.default === undefined ? [] : [[name, field.default] as const],
  );
  return { ...Object.fromEntries(defaults), ...input } as ValuesOf<Declared>;
}
