import { isRunEvent, isRunTraffic, runsOf, type LoadedRun, type RunEvent } from '#features/runs';
import { derive, derivedUpTo, isStateEvent, makesVersion, type Derivation } from '#features/states';
import { ReadModels, type Reactor } from '#store';
import { afterApply, afterReadsBefore } from './after-apply.js';
import { afterPlan } from './after-plan.js';
import { afterVersion } from './after-version.js';
import type { DriftEvents } from './changes.js';

export const DRIFT_REACTOR = 'drift';

type Decide = (derivation: Derivation, run: LoadedRun) => Promise<DriftEvents>;

function decisionFor(event: RunEvent): Decide | undefined {
  const judgeApply =
    (wasReadBack: boolean): Decide =>
    (derivation, run) =>
      run.head.base ? afterApply(derivation, run, wasReadBack) : Promise.resolve([]);
  switch (event.type) {
    case 'PlanRecorded': {
      const { json } = event.data;
      return json && ((derivation, run) => afterPlan(derivation, run, event.data, json));
    }
    case 'ObjectsRead':
      return event.data.when === 'after'
        ? judgeApply(true)
        : (derivation, run) => afterReadsBefore(derivation, run, event.data.connection);
    case 'RunSucceeded':
    case 'RunFailed':
      return event.data.readsBack || event.data.outcome === 'planned' ? undefined : judgeApply(false);
    case 'RunSettled':
      return event.data.how === 'recovered' ? judgeApply(false) : undefined;
    default:
      return undefined;
  }
}

/** Writes each state's drift stream from its recorded plans, its versions and its applies. */
export function driftReactor(models: ReadModels): Reactor {
  return {
    name: DRIFT_REACTOR,
    wants: (type) => !isRunTraffic(type),
    doneUpTo: (state) => derivedUpTo(models.ledger, 'drift', state),
    async react(source) {
      if (isStateEvent(source) && makesVersion(source))
        return derive(models, 'drift', { source, key: source.data.written.document.key }, (derivation) =>
          afterVersion(derivation, source),
        );
      if (!isRunEvent(source)) return;
      const decide = decisionFor(source);
      if (!decide) return;
      const run = await runsOf(models.ledger).load(source.runId);
      await derive(models, 'drift', { source, key: run.head.key }, (derivation) => decide(derivation, run));
    },
  };
}
