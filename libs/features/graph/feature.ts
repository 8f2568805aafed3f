import { handleCommand, handleQuery, type Feature } from '#bus';
import { graphOperations, orphanOperations } from '#contract';
import { forgetOrphans, type StateProjection } from '#features/states';
import { drawGraph } from '#terraform';
import { dependencyLinksProjection } from './dependency-links.js';
import { impact } from './impact.js';
import { linksProjection } from './links.js';
import { listLinks } from './list-links.js';
import { listOrphans } from './list-orphans.js';
import { orphansProjection } from './orphans-projection.js';
import { replacementsProjection } from './planned-effects.js';
import { stateGraph } from './state-graph.js';

/** What depends on what, within a state and between states, and what the configuration no longer has. */
export const graphFeature: Feature<StateProjection> = {
  projections: [linksProjection, dependencyLinksProjection, replacementsProjection, orphansProjection],
  handlers: [
    handleQuery(graphOperations.getGraph, stateGraph),
    handleQuery(graphOperations.drawGraph, async (reader, query) =>
      Buffer.from(drawGraph(await stateGraph(reader, query), query.format)),
    ),
    handleQuery(graphOperations.getImpact, impact, { opensOthers: true }),
    handleQuery(graphOperations.listLinks, listLinks, { opensOthers: true }),
    handleQuery(orphanOperations.listOrphans, listOrphans),
    handleCommand(orphanOperations.forgetOrphans, async ({ ledger, caller, read }, request) => {
      const { version, plan, orphans } = await listOrphans(await read(), request);
      const chosen = orphans.filter(({ mode }) => mode === (request.mode ?? mode));
      return forgetOrphans(ledger, request.state, caller, chosen, {
        reason: request.reason || `orphans in the plan of run ${plan.runId}`,
        expectedVersion: request.expectedVersion ?? version,
        stage: request.stage,
      });
    }),
  ],
};
