import type { DomainEvent, PayloadRef } from '#core';
import { readRevisionPair, revisionInVersion } from '#features/history';
import {
  isRunEvent,
  RUN_TRAFFIC,
  runsOf,
  writeOnlyRules,
  type LoadedRun,
  type RecordedPlan,
} from '#features/runs';
import {
  derive,
  isStateEvent,
  listEvent,
  makesVersion,
  selector,
  type Derivation,
  type Derived,
} from '#features/states';
import { fromJson, type Reactor, type ReadModels } from '#store';
import type { Plan } from '#terraform';
import { endingOf } from './domain/absorption.js';
import type { DetectedDrift, DriftEvent, EndedDrift, Observation } from './domain/events.js';
import { isHarmless, judgeDrift } from './domain/judge.js';
import { observe, signatureOf, type LastApply } from './domain/observe.js';
import { findings, observationReader, openFindings } from './findings.js';
import { db } from './tables.js';

export const DRIFT_REACTOR = 'drift';

type Events = Promise<DomainEvent<DriftEvent['type'], Derived>[]>;

/** The addresses that a plan refreshed, as state has them; undefined for all. What it cannot vouch for is left out. */
async function lookedAt(
  { ledger }: Derivation,
  recorded: RecordedPlan,
  plan: Plan,
): Promise<string[] | undefined> {
  const drifted = plan.drift.map(({ address, movedFrom }) => movedFrom ?? address);
  if (!recorded.refreshed || plan.errored || recorded.mode === 'destroy') return drifted;
  if (!recorded.targeting) return undefined;
  const { targets } = await ledger.vaults.getJson<{ targets: string[] }>(recorded.targeting);
  const isTarget = selector(targets.map((target) => target.replace(/^resource\./, '')));
  const targeted =
    targets.length === 0
      ? []
      : plan.prior.filter(({ address }) => isTarget({ address, tainted: false, provider: '-' }));
  const planned = plan.changes.map(({ address, movedFrom }) => movedFrom ?? address);
  return [...new Set([...drifted, ...planned, ...targeted.map(({ address }) => address)])];
}

async function lastApply({ tables, ledger, source }: Derivation): Promise<LastApply | undefined> {
  const row = tables.get(db.selectFrom('last_applies').selectAll().where('state', '=', source.state));
  return (
    row && {
      plan: await runsOf(ledger).plan(fromJson(row.plan)),
      unrefreshedSince: row.unrefreshed_since === 1,
    }
  );
}

/** Sorts what a plan saw into repeats, new findings, and findings that it ends. */
function compare(
  derivation: Derivation,
  observations: readonly Observation[],
  sees: (address: string, planned: boolean) => boolean,
): { detected: DetectedDrift[]; ended: EndedDrift[] } {
  const { tables, vault, source } = derivation;
  const signed = new Map(
    observations.map((seen) => [
      seen.address,
      { ...seen, signature: vault.fingerprint(`drift:${signatureOf(seen)}`) },
    ]),
  );
  const ended: EndedDrift[] = [];
  for (const { id, address, signature, planned } of openFindings(tables, source.state)) {
    const seen = signed.get(address);
    if (seen?.signature === signature) signed.delete(address);
    else if (seen) ended.push({ id, address, how: 'superseded' });
    else if (sees(address, planned === 1)) ended.push({ id, address, how: 'reverted' });
  }
  const lastId = tables.get(findings.where('state', '=', source.state).orderBy('id', 'desc').limit(1))?.id;
  return {
    detected: [...signed.values()].map((seen, index) => ({ ...seen, id: (lastId ?? 0) + 1 + index })),
    ended,
  };
}

async function afterPlan(
  derivation: Derivation,
  run: LoadedRun,
  recorded: RecordedPlan,
  json: PayloadRef,
): Events {
  const { ledger, vault, facts } = derivation;
  // Another write came before the plan was recorded, so its differences are from a state that is gone.
  if (facts.version !== recorded.version) return [];
  const plan = await runsOf(ledger).plan(json);
  const looked = await lookedAt(derivation, recorded, plan);
  if (looked?.length === 0) return [];

  const normal = recorded.mode === 'normal';
  const covered = looked && new Set(looked);
  // Only the plan after an apply observes a diff that state does not show, so that one ends when a plan has no change.
  const settled = new Set(
    plan.changes.filter(({ action }) => action === 'no-op').map(({ address }) => address),
  );
  const writeOnly = writeOnlyRules((await runsOf(ledger).history(run)).records).values;
  const { detected, ended } = compare(
    derivation,
    observe(plan, writeOnly, await lastApply(derivation)),
    (address, planned) => (planned ? settled.has(address) : (covered?.has(address) ?? true)),
  );
  const check = { ...facts, normal, looked: looked && (await vault.putJson(looked)) };
  return [
    ...(await listEvent(derivation, 'DriftResolved', ended)),
    ...(await listEvent(derivation, 'DriftDetected', detected, {
      real: !detected.every((drift) => isHarmless(judgeDrift(drift))),
    })),
    { type: 'DriftChecked', data: check },
  ];
}

async function afterVersion(derivation: Derivation): Events {
  const { tables, ledger, source, facts } = derivation;
  const read = observationReader(ledger);
  const ended: EndedDrift[] = [];
  for (const finding of openFindings(tables, source.state)) {
    const revision =
      finding.history === null ? undefined : revisionInVersion(tables, finding.history, facts.version);
    if (!revision) continue;
    const { before, after } = await readRevisionPair(tables, ledger, revision);
    const how = endingOf(await read(finding), before?.attributes ?? null, after?.attributes);
    // The next check finds it again under its new address.
    const moved = revision.address !== finding.address;
    if (how !== undefined || moved)
      ended.push({ id: finding.id, address: finding.address, how: how ?? 'superseded' });
  }
  return [
    ...(await listEvent(
      derivation,
      'DriftAbsorbed',
      ended.filter(({ how }) => how === 'absorbed'),
    )),
    ...(await listEvent(
      derivation,
      'DriftResolved',
      ended.filter(({ how }) => how !== 'absorbed'),
    )),
  ];
}

/** An apply that puts the old values back leaves state as it was, so no version tells of it. */
async function afterApply(derivation: Derivation, json: PayloadRef): Events {
  const { tables, ledger, source, facts } = derivation;
  const { changes, drift } = await runsOf(ledger).plan(json);
  // A plan that did not refresh knew nothing of the drift, so its update need not have touched it.
  const seen = new Set(drift.map(({ address }) => address));
  const changed = new Set(changes.filter(({ action }) => action !== 'no-op').map(({ address }) => address));
  const reverted = openFindings(tables, source.state)
    .filter(({ address, planned }) => changed.has(address) && (planned === 1 || seen.has(address)))
    .map(({ id, address }): EndedDrift => ({ id, address, how: 'reverted' }));
  const check = { ...facts, normal: true, applied: json };
  return [...(await listEvent(derivation, 'DriftResolved', reverted)), { type: 'DriftChecked', data: check }];
}

/** Writes each state's drift stream from its recorded plans, its versions and its applies. */
export function driftReactor(models: ReadModels): Reactor {
  return {
    name: DRIFT_REACTOR,
    skipTypes: RUN_TRAFFIC,
    async react(source) {
      if (isStateEvent(source) && makesVersion(source)) {
        return derive(models, 'drift', { source, key: source.data.written.document.key }, afterVersion);
      }
      if (!isRunEvent(source) || (source.type !== 'PlanRecorded' && source.type !== 'RunSucceeded')) return;
      const run = await runsOf(models.ledger).load(source.runId);
      const { key, base, artifacts } = run.head;
      const json = source.type === 'PlanRecorded' ? source.data.json : artifacts['plan-json'];
      if (!json) return;
      if (source.type === 'PlanRecorded') {
        await derive(models, 'drift', { source, key }, (derivation) =>
          afterPlan(derivation, run, source.data, json),
        );
      } else if (base && source.data.outcome === 'succeeded') {
        await derive(models, 'drift', { source, key }, (derivation) => afterApply(derivation, json));
      }
    },
  };
}
