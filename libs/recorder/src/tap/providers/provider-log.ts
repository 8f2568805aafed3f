import { appendFileSync } from 'node:fs';
import { isJsonObject, orUndefined } from '#core';
import type { Environment } from '#local';

/** Takes one line that a provider wrote. */
export type ProviderLog = (provider: string, line: string) => void;

const LEVELS = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'OFF'];
const SDK_LOGS_OFF = { TF_LOG_SDK: 'off', TF_LOG_SDK_PROTO: 'off', TF_LOG_SDK_FRAMEWORK: 'off' };

/** The engine's rule: the provider setting wins, and an unknown word means everything. */
function wantedLevel(env: Environment): string {
  const word = (env.TF_LOG_PROVIDER || env.TF_LOG || 'OFF').toUpperCase();
  return LEVELS.includes(word) ? word : 'TRACE';
}

/** Providers write trace logs whether or not anyone reads them, which takes a third of their time. */
export function providerEnvironment(env: Environment): Environment {
  return wantedLevel(env) === 'OFF' ? { ...SDK_LOGS_OFF, ...env } : env;
}

function entryOf(line: string): Record<string, unknown> {
  const entry = orUndefined((): unknown => JSON.parse(line));
  if (isJsonObject(entry)) return entry;
  // Providers also write plain text, some of it with a level in brackets.
  return { '@level': /\[(TRACE|DEBUG|INFO|WARN|ERROR)\]/.exec(line)?.[1] ?? 'DEBUG', '@message': line };
}

/** Writes providers' logs where the engine would have, following TF_LOG, TF_LOG_PROVIDER and TF_LOG_PATH. */
export function providerLog(
  env: Environment,
  path: string | undefined,
  print: (text: string) => void,
): ProviderLog {
  const wanted = wantedLevel(env);
  if (wanted === 'OFF') return () => undefined;
  const write = path ? (text: string): void => appendFileSync(path, text) : print;
  return (provider, line) => {
    const entry = entryOf(line);
    const { '@level': given, '@message': message, '@timestamp': _time, ...fields } = entry;
    const level = String(given).toUpperCase();
    if (LEVELS.indexOf(level) < LEVELS.indexOf(wanted)) return;
    if (env.TF_LOG?.toUpperCase() === 'JSON') return write(`${JSON.stringify(entry)}\n`);
    const details = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
    write(
      `${new Date().toISOString()} [${level}] provider.${provider}: ${String(message)}${details.join('')}\n`,
    );
  };
}
