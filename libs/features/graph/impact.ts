import type { Impact, ImpactQuery } from '#contract';
import { EVERY_STATE, scopesWith } from '#core';
import { findVersion, inspectVersion } from '#features/states';
import type { StateReader } from '#redaction';
import { impactOf, isChange } from '#terraform';
import { impactedReaders } from './impacted-readers.js';
import { replacingPlan, withPlannedEffects } from './planned-effects.js';
import { graphOf, selectNodes } from './version-graph.js';

export async function impact(reader: StateReader, query: ImpactQuery): Promise<Impact> {
  const { version, state } = await inspectVersion(reader, query.at);
  const graph = graphOf(state);
  const possible = impactOf(graph, selectNodes(graph, query.target));
  // Plans and readers tell of today, not of an old version.
  if (query.at !== undefined && version !== findVersion(reader).version)
    return { version, objects: possible };

  const planned = await replacingPlan(reader, possible);
  const objects = planned ? withPlannedEffects(possible, planned) : possible;
  const outputs = planned?.plan.outputs.filter(isChange).map(({ name }) => name);
  const readers = await impactedReaders(reader, { version, state }, objects, outputs ?? []);
  const scope = scopesWith(reader.caller, 'query').join(', ');
  return { version, objects, readers, readersWithin: scope === EVERY_STATE ? undefined : scope };
}
