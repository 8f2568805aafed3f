import { LRUCache } from 'lru-cache';
import type { PlanCheck } from '#contract';
import { getOrAdd, inScope } from '#core';
import { RunView, type LoadedRun } from '#features/runs';
import type { Reader } from '#redaction';
import type { ReadModels } from '#store';
import { readForChecks } from '../reactor.js';
import { cannotRun } from '../run-on.js';
import { loadChecks, type LoadedCheck } from '../saved-checks.js';
import { judgePlan } from './judge-plan.js';
import { plannedViews, type PlannedViews } from './planned-views.js';

const MAX_REMEMBERED_PLANS = 1000;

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

async function checksOfRun({ ledger }: ReadModels, { state }: LoadedRun): Promise<LoadedCheck[]> {
  return (await loadChecks(ledger)).filter(({ scope }) => inScope(scope, state));
}

/** A state without checks does not wait for the read models. */
async function resultsOf(
  models: ReadModels,
  run: LoadedRun,
  checks: readonly LoadedCheck[],
): Promise<PlanCheck[] | undefined> {
  if (checks.length === 0) return [];
  try {
    return await readForChecks(models, run.state, checks, (reader) => checksOn(reader, run, checks));
  } catch (error) {
    if (!cannotRun(error)) throw error;
    return checks.map((check) => couldNotRun(check, error.message));
  }
}

/** An apply's start waits only briefly for its answer, so it finds the one that was worked out for its plan. */
const refusals = new LRUCache<string, Promise<string[]>>({ max: MAX_REMEMBERED_PLANS });

function refusalsKey({ id, head }: LoadedRun, checks: readonly LoadedCheck[]): string {
  const blocking = checks.filter((check) => check.blocking).map((check) => check.id);
  return JSON.stringify([id, head.artifacts['plan-json'], blocking]);
}

const refusing = (results: readonly PlanCheck[]): string[] =>
  results.filter(({ refuses }) => refuses).map(({ check }) => check);

export async function checkPlan(models: ReadModels, run: LoadedRun): Promise<PlanCheck[]> {
  const checks = await checksOfRun(models, run);
  const results = await resultsOf(models, run, checks);
  if (results && checks.length > 0)
    refusals.set(refusalsKey(run, checks), Promise.resolve(refusing(results)));
  return results ?? [];
}

/** The checks that refuse a run's apply. The runner has asked before, but it may be an older one, or they may be new. */
export async function refusingChecks(models: ReadModels, run: LoadedRun): Promise<string[]> {
  const blocking = (await checksOfRun(models, run)).filter((check) => check.blocking);
  if (blocking.length === 0) return [];
  const key = refusalsKey(run, blocking);
  const workOut = async (): Promise<string[]> => {
    const results = await resultsOf(models, run, blocking);
    return results ? refusing(results) : blocking.map(({ name }) => name);
  };
  return getOrAdd(refusals, key, workOut).catch((error: unknown) => {
    refusals.delete(key);
    throw error;
  });
}
