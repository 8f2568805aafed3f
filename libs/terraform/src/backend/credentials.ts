import { isJsonObject, orUndefined } from '#core';
import { LOCATING_SETTINGS, type Backend } from './location.js';
import { postgresSettings } from './postgres-database.js';

const CREDENTIAL = /secret|password|token|credentials|conn_str|certificate|private|(^|_)key$|headers/;

function textsIn(name: string, value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => textsIn(name, item));
  if (isJsonObject(value))
    return Object.entries(value).flatMap(([inner, item]) =>
      textsIn(CREDENTIAL.test(name) ? name : inner, item),
    );
  if (typeof value !== 'string') return [];
  if (name === 'conn_str') return [postgresSettings(value)?.password ?? ''];
  if (CREDENTIAL.test(name) && !LOCATING_SETTINGS.includes(name)) return [value];
  const url = name.endsWith('address') ? orUndefined(() => new URL(value)) : undefined;
  return url ? [url.password, ...url.searchParams.values()] : [];
}

/** The values that open a backend, wherever in its settings they stand. */
export function backendCredentials(
  { config }: Backend,
  env: Readonly<Record<string, string | undefined>>,
): string[] {
  const settings = { ...config, environment: { conn_str: env.PG_CONN_STR, address: env.TF_HTTP_ADDRESS } };
  return textsIn('', settings).filter(Boolean);
}
