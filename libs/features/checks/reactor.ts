import { Pipeline } from '#bus';
import { EVERY_STATE, getOrAdd, inScope, type Principal } from '#core';
import { reactorsFor } from '#features/query';
import { isStateEvent, isVersionType } from '#features/states';
import type { StateReader } from '#redaction';
import { stateIdOf, type Reactor, type ReadModels } from '#store';
import { checkVersions } from './check-versions.js';
import { VIOLATIONS, violationsAggregate } from './domain/violations.js';
import { loadChecks, type LoadedCheck } from './saved-checks.js';

/** The colon keeps it apart from every token's name. */
const CHECKER: Principal = { actor: 'tfledger:checks', role: 'reader', scope: EVERY_STATE };

/** What is left after this is done with the state's next version, or when someone asks. */
const MAX_REACTION_MS = 20_000;

const pipelines = new WeakMap<ReadModels, Pipeline>();

/** Reads a state for checks, as any reader would see it. */
export function readForChecks<Result>(
  models: ReadModels,
  state: string,
  checks: readonly LoadedCheck[],
  use: (reader: StateReader) => Promise<Result>,
): Promise<Result> {
  const pipeline = getOrAdd(pipelines, models, () => new Pipeline([], { ledger: models.ledger, models }));
  const waitsFor = reactorsFor(checks.map(({ sql }) => sql).join());
  return pipeline.read(CHECKER, { state, waitsFor }, (reader) => use(reader.on(state)));
}

/** Runs the state's checks on the versions that they have not seen, until a time by `performance`. Any server may. */
export async function catchUp(
  models: ReadModels,
  state: string,
  all: readonly LoadedCheck[],
  until: number,
): Promise<void> {
  const checks = all.filter(({ scope }) => inScope(scope, state));
  for (let isDone = checks.length === 0; !isDone && performance.now() < until;) {
    const { events } = await models.ledger.journal.commit(
      `${VIOLATIONS}-${stateIdOf(state)}`,
      violationsAggregate,
      { actor: CHECKER.actor, state },
      () => readForChecks(models, state, checks, (reader) => checkVersions(reader, checks)),
    );
    isDone = events.length === 0;
  }
}

export function checksReactor(models: ReadModels): Reactor {
  return {
    name: 'checks',
    wants: isVersionType,
    async react(event) {
      if (isStateEvent(event))
        await catchUp(
          models,
          event.state,
          await loadChecks(models.ledger),
          performance.now() + MAX_REACTION_MS,
        );
    },
  };
}
