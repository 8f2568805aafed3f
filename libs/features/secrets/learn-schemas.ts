import { revisionsOfState } from '#features/history';
import type { SensitiveAttributesLearned, SensitivePath } from '#features/runs';
import { factsOf, learnSensitiveAttribute, SCHEMAS_STREAM, sensitiveAttributes } from '#redaction';
import { begunStates, type Projection, type ProjectionContext } from '#store';
import { learnFromRevisions } from './learn-from-versions.js';

const SCHEMA_LEARNED = 'schema-learned';

/** A schema holds for every state, and also makes secrets of what their versions so far hold. */
export function learnSchemas(
  { tables, tell, partition }: ProjectionContext,
  paths: readonly SensitivePath[],
): void {
  const types = new Set(
    paths.filter(({ type, path }) => learnSensitiveAttribute(tables, type, path)).map(({ type }) => type),
  );
  if (types.size === 0) return;
  const subject = JSON.stringify([...types]);
  for (const state of new Set([...begunStates(tables), partition]))
    tell(state, { type: SCHEMA_LEARNED, subject });
}

export const schemasProjection: Projection = {
  revision: 1,
  sharedCategories: [SCHEMAS_STREAM],

  onEvent({ event }, context) {
    if (event.stream === SCHEMAS_STREAM)
      learnSchemas(context, (event.data as SensitiveAttributesLearned['data']).attributes);
  },

  async onMessage({ type, subject }, context) {
    if (type !== SCHEMA_LEARNED) return;
    const { tables, partition } = context;
    const schemas = sensitiveAttributes(tables);
    for (const resourceType of JSON.parse(subject) as string[])
      await learnFromRevisions(context, revisionsOfState(tables, partition, resourceType), (one) =>
        factsOf(one, schemas),
      );
  },
};
