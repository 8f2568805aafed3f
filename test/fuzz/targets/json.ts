import assert from 'node:assert/strict';
import { hasCode, jsonEqual, parseJson, stringifyJson } from '#core';
import { embeddedJson, visitLeaves } from '#terraform';
import { isValidJson } from '../../../libs/terraform/src/json-cursor.js';
import { mustSucceed, nested, type Target } from '../target.js';
import { JSON_WORDS } from '../words.js';

const samples = [
  '{"a":[1,-0,1.50,1e400,12345678901234567890],"b":{"__proto__":{"c":null}},"d":"\\\\\\"1.0\\u00e9","a":0.1}',
  '[true, false, "", "{\\"policy\\":[1.0,\\"[2]\\"]}", {"2": 2.0, "1": 1E3}]',
  '9007199254740993',
];
const extremes = [nested('[', '1.0', ']', 50_000), nested('{"a":', '1', '}', 20_000), '9'.repeat(200_000)];

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export const JSON_TARGETS: Target[] = [
  {
    name: 'exact JSON',
    samples,
    extremes,
    words: JSON_WORDS,
    check(input) {
      const text = input.toString();
      let value;
      try {
        value = parseJson(text);
      } catch (error) {
        assert(hasCode(error, 'json_too_deep') || !isJson(text), `JSON.parse takes it, but: ${error}`);
        throw error;
      }
      const printed = stringifyJson(value);
      assert.equal(JSON.stringify(JSON.parse(printed)), JSON.stringify(JSON.parse(text)));
      assert(
        jsonEqual(
          mustSucceed(() => parseJson(printed)),
          value,
        ),
      );
    },
  },
  {
    name: 'JSON cursor',
    samples,
    extremes,
    words: JSON_WORDS,
    check: (input) => assert.equal(isValidJson(input, Infinity), isJson(input.toString())),
  },
  {
    name: 'JSON in strings',
    samples,
    extremes,
    words: JSON_WORDS,
    check: (input) => mustSucceed(() => visitLeaves(embeddedJson(input.toString()) ?? null, () => undefined)),
  },
];
