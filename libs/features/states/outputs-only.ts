import { jsonEqual, stringifyJson } from '#core';
import type { Redactor, StateReader } from '#redaction';
import { hashed, type HashedBytes } from '#store';
import type { ReadableState } from '#terraform';
import { requireHosted, USE_ITS_BACKEND } from './domain/mirror-head.js';
import { outputEntries, readAt, subjectOfObject } from './entries.js';
import { projectedHead } from './list-states.js';
import { openVersion } from './versions.js';

/** An output with any secret in it is left out whole: a consumer must fail, not deploy a placeholder. */
function harmlessOutputs(state: ReadableState, redactor: Redactor): string[] {
  return outputEntries(state).flatMap((entry, index) => {
    const output = readAt(state, entry);
    if (output.sensitivePaths.length > 0) return [];
    if (!jsonEqual(redactor.value(subjectOfObject(output)), output.attributes)) return [];
    const name = stringifyJson(state.outputs[index]?.name);
    return [`${name}:${state.bytes.toString('utf8', entry.start, entry.end)}`];
  });
}

/** The current version as a state file with no resources and no secrets, for `terraform_remote_state`. */
export async function outputsOnlyState(reader: StateReader): Promise<HashedBytes | undefined> {
  const { latest: current, deleted, mirror, leadsTo } = projectedHead(reader.tables, reader.state) ?? {};
  requireHosted({ mirror, leadsTo }, USE_ITS_BACKEND);
  if (!current || deleted) return undefined;
  const {
    content: { state },
    redactor,
  } = await openVersion(reader, String(current.version));
  const outputs = `"outputs":{${harmlessOutputs(state, redactor).join(',')}}`;
  const fields = [
    `"version":${state.formatVersion}`,
    `"terraform_version":${stringifyJson(state.engineVersion ?? '')}`,
    `"serial":${current.serial ?? 0}`,
    `"lineage":${stringifyJson(current.lineage ?? '')}`,
    state.formatVersion === 3 ? `"modules":[{"path":["root"],${outputs}}]` : `${outputs},"resources":[]`,
  ];
  return hashed(Buffer.from(`{${fields.join(',')}}\n`));
}
