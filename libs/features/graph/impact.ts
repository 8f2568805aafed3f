import type { Impact, ImpactQuery } from '#contract';
import { inspectVersion } from '#features/states';
import type { StateReader } from '#redaction';
import { impactOf } from '#terraform';
import { withPlannedEffects } from './planned-effects.js';
import { graphOf, selectNodes } from './version-graph.js';

export async function impact(reader: StateReader, query: ImpactQuery): Promise<Impact> {
  const { version, state } = await inspectVersion(reader, query.at);
  const graph = graphOf(state);
  const objects = impactOf(graph, selectNodes(graph, query.target));
  // Plans tell of today's configuration, not of an old version's.
  return {
    version,
    objects: query.at === undefined ? await withPlannedEffects(reader, objects) : objects,
  };
}
