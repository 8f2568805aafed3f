import type { Recorded } from '#core';
import {
  decideSighting,
  isRunEvent,
  isStateEvent,
  makesVersion,
  SECRET_EVENT_TYPES,
  type RunEvent,
  type SecretEventType,
  type SecretItem,
  type SecretStreamEvent,
} from '#domain';
import type { LoadedRun, Reactor } from '#ledger';
import { breathing } from '#store';
import { derive, listEvent, type Derivation } from '../engine/derive.js';
import type { ReadModels } from '../read-models.js';
import { writeOnlyRules, type WriteOnlyRules } from '../runs/declared-rules.js';
import { knownFrom, secretsOfLife } from './rows.js';
import { sightingsInApply, sightingsInRefresh } from './run-sightings.js';
import { sightingsInVersion, type ObjectSighting } from './sightings.js';

export const SECRETS_REACTOR = 'secrets';

const RUN_SOURCES = new Set<RunEvent['type']>(['PlanRecorded', 'RunSucceeded', 'RunFailed', 'RunSettled']);

async function eventsFor(
  derivation: Derivation,
  sightings: readonly ObjectSighting[],
): Promise<SecretStreamEvent[]> {
  const { sql, vault, source } = derivation;
  const breathe = breathing();
  const decided: { type?: SecretEventType; item: SecretItem }[] = [];
  for (const sighting of sightings) {
    const { life, saw, ...item } = sighting;
    const known = knownFrom(secretsOfLife(sql, vault, life).get(item.path));
    decided.push({ type: decideSighting(known, sighting, source.runId), item });
    await breathe();
  }
  const events: SecretStreamEvent[] = [];
  for (const type of SECRET_EVENT_TYPES) {
    const items = decided.filter((decision) => decision.type === type).map(({ item }) => item);
    events.push(...(await listEvent(derivation, type, items)));
  }
  return events;
}

/** A plain engine command declares no rules, so the last recorded run's still say what a placeholder is. */
async function latestRules({ sql, ledger, source, position }: Derivation): Promise<WriteOnlyRules> {
  const [id] = sql.column<string>(
    `SELECT id FROM runs WHERE state = ? AND position < ? AND head ->> '$.job.tapped' AND plan_digest IS NOT NULL
     ORDER BY position DESC LIMIT 1`,
    source.state,
    position,
  );
  return writeOnlyRules(
    id === undefined ? [] : (await ledger.runs.history(await ledger.runs.load(id))).records,
  );
}

async function inRun(
  derivation: Derivation,
  run: LoadedRun,
  event: Recorded<RunEvent>,
): Promise<ObjectSighting[]> {
  const { runs } = derivation.ledger;
  const json = event.type === 'PlanRecorded' ? event.data.json : run.head.artifacts['plan-json'];
  const isApply = event.type !== 'PlanRecorded';
  // Only a recovery adds objects after the run has ended.
  if (!json || (isApply && !run.head.base) || (event.type === 'RunSettled' && event.data.how !== 'recovered'))
    return [];
  if (event.type === 'RunSucceeded' && event.data.outcome === 'planned') return [];
  const { records } = await runs.history(run);
  const contents = { plan: await runs.plan(json), records, rules: writeOnlyRules(records) };
  return isApply
    ? sightingsInApply(derivation, contents, event.type === 'RunSucceeded')
    : sightingsInRefresh(derivation, contents);
}

/** Writes each state's secret stream from its versions and its recorded runs. */
export function secretsReactor(models: ReadModels): Reactor {
  return {
    name: SECRETS_REACTOR,
    async react(source) {
      if (isStateEvent(source) && makesVersion(source)) {
        await derive(
          models,
          'secret',
          { source, key: source.data.written.document.key },
          async (derivation) =>
            eventsFor(derivation, await sightingsInVersion(derivation, await latestRules(derivation))),
        );
      } else if (isRunEvent(source) && RUN_SOURCES.has(source.type)) {
        const run = await models.ledger.runs.load(source.runId);
        await derive(models, 'secret', { source, key: run.head.key }, async (derivation) =>
          eventsFor(derivation, await inRun(derivation, run, source)),
        );
      }
    },
  };
}
