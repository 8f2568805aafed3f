import type { Impact, ImpactQuery } from '#contract';
import { impactOf } from '#terraform';
import type { ReadModels, StateRequest } from '../read-models.js';
import { loadVersion } from '../states/versions.js';
import { withPlannedEffects } from './planned-effects.js';
import { graphOf, selectNodes } from './version-graph.js';

export async function impact(models: ReadModels, request: StateRequest, query: ImpactQuery): Promise<Impact> {
  const { version, state } = await loadVersion(models, request, query.at);
  const graph = graphOf(state);
  const objects = impactOf(graph, selectNodes(graph, query.target));
  // Plans tell of today's configuration, not of an old version's.
  return {
    version,
    objects: query.at === undefined ? await withPlannedEffects(models, request.state, objects) : objects,
  };
}
