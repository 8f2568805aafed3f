import { ExactNumber, isJsonObject, type JsonValue } from '#core';

/** Text that is the same exactly for equal values, to use as a map key. */
export function canonicalJson(value: JsonValue | undefined): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join()}]`;
  if (!isJsonObject(value)) return value instanceof ExactNumber ? value.text : JSON.stringify(value ?? null);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`).join()}}`;
}
