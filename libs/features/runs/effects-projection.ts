import { toJson, type Projection } from '#store';
import { isRunEvent } from './domain/events.js';
import { countEffects } from './effects.js';
import { runsOf } from './run-streams.js';
import { db } from './tables.js';

/** Apart from the projection of runs, so that a plan that cannot be read costs a run its counts and nothing else. */
export const effectsProjection: Projection = {
  revision: 1,

  async onEvent({ event }, { tables, ledger }) {
    if (!isRunEvent(event) || event.type !== 'PlanRecorded') return;
    const { json, targeting, unread } = event.data;
    const effects = countEffects(json && (await runsOf(ledger).plan(json)), targeting !== undefined);
    tables.run(
      db
        .updateTable('runs')
        .set({ effects: toJson({ ...effects, unread }) })
        .where('id', '=', event.runId),
    );
  },
};
