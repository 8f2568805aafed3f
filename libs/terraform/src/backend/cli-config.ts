import { isJsonObject, orUndefined } from '#core';
import { comparableHost } from './cloud.js';

const TOKEN_PREFIX = 'TF_TOKEN_';

function settingInHcl(name: string, value: unknown): string {
  const key = JSON.stringify(name);
  if (isJsonObject(value)) return `${key} {\n${inHcl(value)}}\n`;
  if (Array.isArray(value) && value.some(isJsonObject))
    return value.map((block) => settingInHcl(name, block)).join('');
  return value === null ? '' : `${key} = ${JSON.stringify(value)}\n`;
}

function inHcl(settings: object): string {
  return Object.entries(settings)
    .map(([name, value]) => settingInHcl(name, value))
    .join('');
}

/**
 * One CLI configuration from files in either syntax, and from `own` settings. A later host or token replaces an
 * earlier one. A file with a syntax error goes in as it is, for the engine to report.
 */
export function mergeCliConfigs(files: readonly string[], own: object): string {
  const texts = files.map((text) => {
    const json = orUndefined((): unknown => JSON.parse(text));
    return isJsonObject(json) ? inHcl(json) : text;
  });
  return [...texts, inHcl(own)].join('\n');
}

/** No shell can set the one for a host with a port. */
export function tokenVariable(hostname: string): string {
  return TOKEN_PREFIX + hostname.replaceAll('-', '__').replaceAll('.', '_');
}

/** Each variable has several spellings. */
export function isTokenVariable(name: string, hostname: string): boolean {
  const host = name.slice(TOKEN_PREFIX.length).replaceAll('__', '-').replaceAll('_', '.');
  return name.startsWith(TOKEN_PREFIX) && comparableHost(host) === hostname;
}
