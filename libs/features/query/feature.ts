import { handleQuery, type Feature } from '#bus';
import { queryOperations, type QuerySchema } from '#contract';
import { isStateEvent } from '#features/states';
import type { Ledger, Projection } from '#store';
import { EXAMPLES } from './examples.js';
import { reactorsFor, runQuery } from './run-query.js';
import { forgetTables } from './sql-of.js';
import { TABLES } from './tables/all.js';

function describeTables({ limits }: Ledger): QuerySchema {
  const tables = TABLES.map(({ name, description, columns }) => ({ name, description, columns }));
  return { tables, examples: EXAMPLES, limits: limits.query };
}

/** It has no rows. Every server gets a purge this way, and not only the one that was asked for it. */
const purgesProjection: Projection = {
  revision: 1,
  onEvent({ event }, { ledger }) {
    if (isStateEvent(event) && event.type === 'StatePurged') forgetTables(ledger);
  },
};

/** SQL over redacted copies of what the other features know. */
export const queryFeature: Feature = {
  projections: [purgesProjection],
  handlers: [
    handleQuery(queryOperations.runQuery, runQuery, ({ sql }) => ({
      opensOthers: true,
      waitsFor: reactorsFor(sql),
    })),
    handleQuery(queryOperations.describeTables, (reader) => reader.inspect(describeTables), {
      fromStreams: true,
    }),
  ],
};
