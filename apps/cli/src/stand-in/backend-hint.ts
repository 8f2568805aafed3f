import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { orUndefined } from '#core';
import type { Environment } from '#local';

const CONFIGURATION = /\.(tf|tofu)(\.json)?$/;
const DECLARES_OURS = /\bbackend[\s":{[]+(http|remote)\b|\bcloud[\s":[]*\{/;
const HAS_HTTP = /"type":\s*"http"/;
const HAS_CLOUD = /"type":\s*"(remote|cloud)"/;

function matches(path: string, pattern: RegExp): boolean {
  return pattern.test(orUndefined(() => readFileSync(path, 'utf8')) ?? '');
}

const backendFile = (directory: string, env: Environment): string =>
  resolve(directory, env.TF_DATA_DIR || '.terraform', 'terraform.tfstate');

/** Whether `init` has set up a `cloud` block or a `remote` backend. */
export function hasCloudBackend(directory: string, env: Environment): boolean {
  return matches(backendFile(directory, env), HAS_CLOUD);
}

/** A glance that spares other backends the loading of the runner. It may be wrong when it says yes. */
export function mayBeHosted(directory: string, env: Environment): boolean {
  if (matches(backendFile(directory, env), HAS_HTTP) || hasCloudBackend(directory, env)) return true;
  const names = orUndefined(() => readdirSync(directory)) ?? [];
  return names.some((name) => CONFIGURATION.test(name) && matches(join(directory, name), DECLARES_OURS));
}
