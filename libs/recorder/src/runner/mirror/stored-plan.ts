import { isJsonObject, parseJson, stringifyJson } from '#core';
import { backendCredentials, backendUsesVariables, valueAt } from '#terraform';
import { WorkingDirectory } from '../directory/working-directory.js';
import type { Job } from '../job.js';
import type { SavedPlan } from '../saved-plan.js';

/** Shorter ones would be found in ordinary values. */
const MIN_CREDENTIAL_LENGTH = 6;

/** Such a variable is left out, so a resume must be given it again. */
function withoutVariablesHolding(text: string, secrets: readonly string[]): string {
  const json = parseJson(text);
  const escaped = secrets.map((secret) => JSON.stringify(secret).slice(1, -1));
  for (const path of [['variables'], ['configuration', 'root_module', 'variables']]) {
    const variables = valueAt(json, path);
    if (!isJsonObject(variables)) continue;
    for (const [name, variable] of Object.entries(variables)) {
      if (!escaped.some((secret) => stringifyJson(variable).includes(secret))) continue;
      if (isJsonObject(variable) && 'default' in variable) variable.default = null;
      else Reflect.deleteProperty(variables, name);
    }
  }
  return stringifyJson(json);
}

/** A plan as it may leave this machine: without another backend's credentials, which OpenTofu may also have in variables. */
export function storedPlan(
  { settings: { mirror, directory, env }, mirrored }: Job,
  { contents, bytes }: SavedPlan,
  json: string,
): { readonly file: Buffer | undefined; readonly json: string } {
  if (!mirror) return { file: bytes, json };
  const uses = (name: string, source: string): boolean[] => [backendUsesVariables(name, source)];
  const usesVariables = contents
    ? [...(contents.modules.get('') ?? [])].flatMap(([name, source]) => uses(name, source))
    : new WorkingDirectory(directory, env).find(uses);
  const secrets = usesVariables.includes(true)
    ? backendCredentials(mirror.backend, env).filter(({ length }) => length >= MIN_CREDENTIAL_LENGTH)
    : [];
  return {
    // The file holds the whole state.
    file: mirrored?.isCopied ? (contents?.masking(secrets).withoutBackend() ?? bytes) : undefined,
    json: secrets.length > 0 ? withoutVariablesHolding(json, secrets) : json,
  };
}
