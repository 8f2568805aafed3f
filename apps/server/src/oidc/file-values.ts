import { didYouMean, isJsonObject, type JsonObject, type JsonValue, type LedgerError } from '#core';
import { isLoopback } from '../network.js';
import { badSetting } from '../settings.js';

export const SETTING = 'TFLEDGER_OIDC_FILE';

export function flaw(
  where: string,
  problem: string,
  remedy = 'See docs/access.md for the format.',
): LedgerError {
  return badSetting(`In ${SETTING}, ${where} ${problem}.`, remedy);
}

export function mapping(value: JsonValue | undefined, where: string, keys?: string[]): JsonObject {
  if (value === undefined || !isJsonObject(value)) throw flaw(where, 'must be a mapping');
  const unknown = keys && Object.keys(value).find((key) => !keys.includes(key));
  if (!keys || unknown === undefined) return value;
  throw flaw(where, `has the unknown key "${unknown}"`, didYouMean(unknown, keys, `Use ${keys.join(', ')}.`));
}

export function list<Item>(
  value: JsonValue | undefined,
  where: string,
  read: (item: JsonValue, where: string) => Item,
): Item[] {
  if (!Array.isArray(value) || value.length === 0) throw flaw(where, 'must be a list of one item or more');
  return value.map((item, index) => read(item, `${where}[${index}]`));
}

export function text(value: JsonValue | undefined, where: string): string {
  if (typeof value === 'string' && value !== '') return value;
  throw flaw(where, value ? 'must be text' : 'is missing');
}

/** Whoever can change keys on their way here can make any token. */
export function isSafeKeySource(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { protocol, hostname } = new URL(url);
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
}

export function safeUrl(value: JsonValue | undefined, where: string): string {
  const url = text(value, where);
  if (isSafeKeySource(url)) return url;
  throw flaw(where, 'must be an https:// URL');
}

/** One of some words, and the first if the key is left out. */
export function choice<const Word extends string>(
  value: JsonValue | undefined,
  where: string,
  words: readonly Word[],
): Word {
  const word = words.find((known) => known === (value ?? words[0]));
  if (word) return word;
  throw flaw(where, `must be one of ${words.join(', ')}`);
}
