import { ExactNumber } from '#core';
import type { Cure } from '#recording';
import { untyped, valuesAt, type FieldPath, type PluginValue } from '#terraform';

/** Compares as text, since the file cannot tell `-1` from `"-1"`. */
export function isPlaceholder(value: PluginValue | undefined, placeholder: string): boolean {
  const plain = untyped(value ?? null);
  return (typeof plain !== 'object' || plain instanceof ExactNumber) && String(plain) === placeholder;
}

/** Where an object holds a placeholder that one of the cures names. */
export function placeholdersIn(object: PluginValue, cures: readonly Cure[]): FieldPath[] {
  return cures.flatMap((cure) => {
    if (cure.rule !== 'write_only' || cure.placeholder === undefined) return [];
    const { placeholder } = cure;
    return valuesAt(object, cure.path)
      .filter(({ value }) => isPlaceholder(value, placeholder))
      .map(({ path }) => path);
  });
}
