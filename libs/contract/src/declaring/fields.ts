const MAX_TEXT_LENGTH = 4096;
const MAX_LIST_LENGTH = 100;

/** The part of JSON Schema that inputs use. The server validates by it, and the OpenAPI document shows it. */
export interface FieldSchema {
  readonly type: 'string' | 'integer' | 'boolean' | 'array' | 'object';
  readonly description?: string;
  readonly enum?: readonly string[];
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly items?: FieldSchema;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly default?: number;
  readonly optional?: true;
  /** Null also counts as leaving it out. */
  readonly takesNull?: true;
  /** What a text must look like, and how the error says it. */
  readonly form?: { readonly pattern: RegExp; readonly wording: string };
  readonly fields?: Fields;
}

/** `value` exists for the compiler alone. */
export interface Field<Value> extends FieldSchema {
  readonly value?: (value: Value) => Value;
}

export type Fields = Readonly<Record<string, FieldSchema>>;

/** Has the compiler check that fields and an exported type agree. */
export type FieldsOf<Type> = { readonly [Key in keyof Required<Type>]: Field<Type[Key]> };

type ValueOf<Declared> = Declared extends Field<infer Value> ? Value : never;

export type ValuesOf<Declared> = {
  readonly [Key in keyof Declared as undefined extends ValueOf<Declared[Key]> ? never : Key]: ValueOf<
    Declared[Key]
  >;
} & {
  readonly [Key in keyof Declared as undefined extends ValueOf<Declared[Key]> ? Key : never]?: ValueOf<
    Declared[Key]
  >;
};

export function optional<Value>(field: Field<Value>): Field<Value | undefined> {
  return { ...(field as FieldSchema), optional: true };
}

export function text(
  description: string,
  limits: Pick<FieldSchema, 'minLength' | 'maxLength' | 'form'> = {},
): Field<string> {
  return { type: 'string', description, maxLength: MAX_TEXT_LENGTH, ...limits };
}

export function oneOf<const Word extends string>(description: string, words: readonly Word[]): Field<Word> {
  return { type: 'string', description, enum: words };
}

export function wholeNumber(
  description: string,
  limits: Pick<FieldSchema, 'minimum' | 'maximum' | 'default'> = {},
): Field<number> {
  return { type: 'integer', description, minimum: 0, maximum: Number.MAX_SAFE_INTEGER, ...limits };
}

export function yesOrNo(description: string): Field<boolean> {
  return { type: 'boolean', description };
}

export function flag(description: string): Field<boolean | undefined> {
  return optional(yesOrNo(description));
}

/** In a query string, a repeated parameter. */
export function listOf<Value>(
  { description, ...items }: Field<Value>,
  limits: Pick<FieldSchema, 'minItems' | 'maxItems'> = {},
): Field<readonly Value[]> {
  return { type: 'array', description, items, maxItems: MAX_LIST_LENGTH, ...limits };
}

export function objectOf<Type>(fields: FieldsOf<Type>): Field<Type> {
  return { type: 'object', fields, takesNull: true };
}
