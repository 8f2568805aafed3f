import type { PlanCheck } from '#contract';
import { inScope } from '#core';
import { RunView, type LoadedRun } from '#features/runs';
import type { Reader } from '#redaction';
import type { ReadModels } from '#store';
import { readForChecks } from '../reactor.js';
import { cannotRun } from '../run-on.js';
import { loadChecks, type LoadedCheck } from '../saved-checks.js';
import { judgePlan } from './judge-plan.js';
import { plannedViews, type PlannedViews } from './planned-views.js';

const NO_VERDICT = { addedCount: 0, added: [], remaining: 0, ended: 0, unknownCount: 0, unknown: [] };

function couldNotRun({ name, blocking }: LoadedCheck, problem: string): PlanCheck {
  return { check: name, blocking, refuses: blocking, problem, ...NO_VERDICT };
}

/** Undefined for a run without a complete plan. */
async function checksOn(
  reader: Reader,
  run: LoadedRun,
  checks: readonly LoadedCheck[],
): Promise<PlanCheck[] | undefined> {
  const view = await RunView.open(reader, run);
  if (!view.plan || view.plan.errored) return undefined;
  const ledger = await reader.inspect((opened) => opened);
  const results: PlanCheck[] = [];
  let views: Promise<PlannedViews> | undefined;
  for (const check of checks) {
    try {
      const verdict = await judgePlan(ledger, await (views ??= plannedViews(view, view.plan)), check.sql);
      const refuses = check.blocking && verdict.added.some(({ certain }) => certain);
      results.push({ check: check.name, blocking: check.blocking, refuses, ...verdict });
    } catch (error) {
      if (!cannotRun(error)) throw error;
      results.push(couldNotRun(check, view.redactor.text(error.message)));
    }
  }
  return results;
}

/** A state without checks costs one read of their stream, and does not wait for the read models. */
export async function checkPlan(
  models: ReadModels,
  run: LoadedRun,
  wanted: (check: LoadedCheck) => boolean = () => true,
): Promise<{ checks: LoadedCheck[]; results?: PlanCheck[] }> {
  const checks = (await loadChecks(models.ledger)).filter(
    (check) => inScope(check.scope, run.state) && wanted(check),
  );
  if (checks.length === 0) return { checks, results: [] };
  try {
    return {
      checks,
      results: await readForChecks(models, run.state, checks, (reader) => checksOn(reader, run, checks)),
    };
  } catch (error) {
    if (!cannotRun(error)) throw error;
    return { checks, results: checks.map((check) => couldNotRun(check, error.message)) };
  }
}

/** The blocking checks that refuse a run's apply. The runner has asked before, but it may be an older one. */
export async function refusingChecks(models: ReadModels, run: LoadedRun): Promise<string[]> {
  const { checks, results } = await checkPlan(models, run, ({ blocking }) => blocking);
  return results
    ? results.filter(({ refuses }) => refuses).map(({ check }) => check)
    : checks.map(({ name }) => name);
}
