import { isJsonObject, orUndefined } from '#core';
import { LOCATING_SETTINGS, type Backend } from './location.js';
import { postgresSettings } from './postgres-database.js';

const CREDENTIAL = /secret|password|token|credentials|conn_str|certificate|private|(^|_)key$|headers|auth$/;

/** The password as it is typed, and as it is meant. */
function passwordsInUrl(text: string): string[] {
  const [, typed = ''] = /^\w+:\/\/[^:/?#]*:([^/?#]*)@/.exec(text) ?? [];
  return [typed, orUndefined(() => decodeURIComponent(typed)) ?? ''];
}

function textsIn(name: string, value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => textsIn(name, item));
  if (isJsonObject(value))
    return Object.entries(value).flatMap(([inner, item]) =>
      textsIn(CREDENTIAL.test(name) ? name : inner, item),
    );
  if (typeof value !== 'string') return [];
  if (name === 'conn_str') {
    const password = postgresSettings(value)?.password;
    // The whole comes first, since the password may be escaped in it, or too short to be looked for.
    return password ? [value, ...passwordsInUrl(value), password] : [];
  }
  if (CREDENTIAL.test(name) && !LOCATING_SETTINGS.includes(name)) return [value];
  const url = name.endsWith('address') ? orUndefined(() => new URL(value)) : undefined;
  return [...passwordsInUrl(value), ...(url?.searchParams.values() ?? [])];
}

/** The values that open a backend, wherever in its settings they stand. */
export function backendCredentials(
  { config }: Backend,
  env: Readonly<Record<string, string | undefined>>,
): string[] {
  const settings = { ...config, environment: { conn_str: env.PG_CONN_STR, address: env.TF_HTTP_ADDRESS } };
  return [...new Set(textsIn('', settings).filter(Boolean))];
}
