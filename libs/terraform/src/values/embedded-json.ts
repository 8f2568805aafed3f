import { parseJson, type JsonValue } from '#core';
import { isValidJson } from '../json-cursor.js';

const MAX_EMBEDDED_DEPTH = 64;
/** Strings inside strings could otherwise nest without limit. */
const MAX_PATH_LENGTH = 512;
const OPENS_CONTAINER = /^[[{]/;

/**
 * The object or array that a string encodes, as `jsonencode` and IAM policies do.
 * `depth` is the length of the path that leads to the string.
 */
export function embeddedJson(text: string, depth = 0): JsonValue | undefined {
  if (depth > MAX_PATH_LENGTH || !OPENS_CONTAINER.test(text.trimStart())) return undefined;
  return isValidJson(Buffer.from(text), MAX_EMBEDDED_DEPTH) ? parseJson(text) : undefined;
}
