import { jsonEqual, stringifyJson } from '#core';
import { currentVersion } from '#domain';
import type { ReadableState } from '#terraform';
import { outputEntries, readAt, subjectOf } from '../objects/entries.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import type { Lens } from '../redaction/redactor.js';
import { loadVersion } from './versions.js';

/** An output with any secret in it is left out whole: a consumer must fail, not deploy a placeholder. */
function harmlessOutputs(state: ReadableState, lens: Lens): string[] {
  return outputEntries(state).flatMap((entry, index) => {
    const output = readAt(state, entry);
    if (output.sensitivePaths.length > 0) return [];
    if (!jsonEqual(lens.value(subjectOf(output)), output.attributes)) return [];
    const name = stringifyJson(state.outputs[index]?.name);
    return [`${name}:${state.bytes.toString('utf8', entry.start, entry.end)}`];
  });
}

/** The current version as a state file with no resources and no secrets, for `terraform_remote_state`. */
export async function outputsOnlyState(
  models: ReadModels,
  request: StateRequest,
): Promise<Buffer | undefined> {
  const current = currentVersion(await models.ledger.states.head(request.state));
  if (!current) return undefined;
  const { state } = await loadVersion(models, request, String(current.version));
  const outputs = `"outputs":{${harmlessOutputs(state, await models.redactor(request.state)).join(',')}}`;
  const fields = [
    `"version":${state.formatVersion}`,
    `"terraform_version":${stringifyJson(state.engineVersion ?? '')}`,
    `"serial":${current.serial ?? 0}`,
    `"lineage":${stringifyJson(current.lineage ?? '')}`,
    state.formatVersion === 3 ? `"modules":[{"path":["root"],${outputs}}]` : `${outputs},"resources":[]`,
  ];
  return Buffer.from(`{${fields.join(',')}}\n`);
}
