import type { Recorded } from '#core';
import {
  isFromOtherBranch,
  isRunEvent,
  lastTappedRun,
  isRunTraffic,
  runsOf,
  writeOnlyRules,
  type LoadedRun,
  type RunEvent,
  type WriteOnlyRules,
} from '#features/runs';
import {
  derive,
  derivedUpTo,
  isStateEvent,
  listEvent,
  makesVersion,
  type Derivation,
} from '#features/states';
import { breathing, type Reactor, type ReadModels } from '#store';
import { decideSecretEvent } from './domain/decide.js';
import {
  SECRET_EVENT_TYPES,
  type SecretEventType,
  type SecretItem,
  type SecretsChecked,
  type SecretStreamEvent,
} from './domain/events.js';
import { observeApply, observeRefresh } from './observe-run.js';
import { observeVersion, type ObjectObservation } from './observe-version.js';
import { knownFrom, secretsByObject } from './rows.js';

export const SECRETS_REACTOR = 'secrets';

const RUN_SOURCES = new Set<RunEvent['type']>([
  'PlanRecorded',
  'ApplyStarted',
  'RunSucceeded',
  'RunFailed',
  'RunSettled',
]);

async function eventsFor(
  derivation: Derivation,
  observations: readonly ObjectObservation[],
): Promise<SecretStreamEvent[]> {
  const { tables, vault, source } = derivation;
  const breathe = breathing();
  const decided: { type?: SecretEventType; item: SecretItem }[] = [];
  const secretsOf = secretsByObject(tables, vault);
  for (const observation of observations) {
    const { history, saw, ...item } = observation;
    const known = knownFrom(secretsOf(history).get(item.path));
    decided.push({ type: decideSecretEvent(known, observation, source.runId), item });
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
async function latestRules({ tables, ledger, source, position }: Derivation): Promise<WriteOnlyRules> {
  const id = lastTappedRun(tables, source.state, position);
  return writeOnlyRules(
    id === undefined ? [] : (await runsOf(ledger).history(await runsOf(ledger).load(id))).records,
  );
}

async function inRun(
  derivation: Derivation,
  run: LoadedRun,
  event: Recorded<RunEvent>,
): Promise<ObjectObservation[]> {
  const runs = runsOf(derivation.ledger);
  const json = event.type === 'PlanRecorded' ? event.data.json : run.head.artifacts['plan-json'];
  const isApply = event.type !== 'PlanRecorded' && event.type !== 'ApplyStarted';
  // Only a recovery adds objects after the run has ended.
  if (!json || (isApply && !run.head.base) || (event.type === 'RunSettled' && event.data.how !== 'recovered'))
    return [];
  if (event.type === 'RunSucceeded' && event.data.outcome === 'planned') return [];
  // A plan from another branch counts from the start of its apply, and any other at once.
  if (!isApply && isFromOtherBranch(derivation.tables, run.id) !== (event.type === 'ApplyStarted')) return [];
  const { records } = await runs.history(run);
  const contents = { plan: await runs.plan(json), records, rules: writeOnlyRules(records) };
  return isApply
    ? observeApply(derivation, contents, event.type === 'RunSucceeded')
    : observeRefresh(derivation, contents);
}

/** Writes each state's secret stream from its versions and its recorded runs. */
export function secretsReactor(models: ReadModels): Reactor {
  return {
    name: SECRETS_REACTOR,
    wants: (type) => !isRunTraffic(type),
    doneUpTo: (state) => derivedUpTo(models.ledger, 'secret', state),
    async react(source) {
      if (isStateEvent(source) && makesVersion(source)) {
        await derive(
          models,
          'secret',
          { source, key: source.data.written.document.key },
          async (derivation) =>
            eventsFor(derivation, await observeVersion(derivation, await latestRules(derivation))),
        );
      } else if (isRunEvent(source) && RUN_SOURCES.has(source.type)) {
        const run = await runsOf(models.ledger).load(source.runId);
        await derive(models, 'secret', { source, key: run.head.key }, async (derivation) => {
          const events = await eventsFor(derivation, await inRun(derivation, run, source));
          const checked: SecretsChecked = { type: 'SecretsChecked', data: derivation.facts };
          return events.length === 0 && source.type === 'PlanRecorded' ? [checked] : events;
        });
      }
    },
  };
}
