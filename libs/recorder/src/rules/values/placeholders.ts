import { ExactNumber } from '#core';
import type { FieldRule } from '#recording';
import { untyped, valuesAt, type FieldPath, type PluginValue } from '#terraform';

/** Compares as text, since the file cannot tell `-1` from `"-1"`. */
export function equalsPlaceholder(value: PluginValue | undefined, placeholder: string): boolean {
  const plain = untyped(value ?? null);
  return (typeof plain !== 'object' || plain instanceof ExactNumber) && String(plain) === placeholder;
}

/** Where an object holds a placeholder that one of the rules names. */
export function placeholdersIn(object: PluginValue, fieldRules: readonly FieldRule[]): FieldPath[] {
  return fieldRules.flatMap((entry) => {
    if (entry.rule !== 'write_only' || entry.placeholder === undefined) return [];
    const { placeholder } = entry;
    return valuesAt(object, entry.path)
      .filter(({ value }) => equalsPlaceholder(value, placeholder))
      .map(({ path }) => path);
  });
}
