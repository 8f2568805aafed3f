import type { DomainEvent, PayloadRef } from '#core';
import {
  endingOf,
  isHarmless,
  isRunEvent,
  isStateEvent,
  judgeDrift,
  makesVersion,
  observe,
  signatureOf,
  type Derived,
  type DetectedDrift,
  type DriftEvent,
  type EndedDrift,
  type LastApply,
  type Observation,
  type RecordedPlan,
} from '#domain';
import type { LoadedRun, Reactor } from '#ledger';
import type { Plan } from '#terraform';
import { derive, listEvent, type Derivation } from '../engine/derive.js';
import { readRevisionPair, type Revision } from '../objects/revisions.js';
import { selector } from '../objects/selection.js';
import type { ReadModels } from '../read-models.js';
import { writeOnlyRules } from '../runs/declared-rules.js';
import { observationReader, openFindings } from './findings.js';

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

async function lastApply({ sql, ledger, source }: Derivation): Promise<LastApply | undefined> {
  const row = sql.get<{ plan: string; unrefreshed_since: number }>(
    'SELECT * FROM last_applies WHERE state = ?',
    source.state,
  );
  return (
    row && {
      plan: await ledger.runs.plan(JSON.parse(row.plan) as PayloadRef),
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
  const { sql, vault, source } = derivation;
  const signed = new Map(
    observations.map((seen) => [
      seen.address,
      { ...seen, signature: vault.fingerprint(`drift:${signatureOf(seen)}`) },
    ]),
  );
  const ended: EndedDrift[] = [];
  for (const { id, address, signature, planned } of openFindings(sql, source.state)) {
    const seen = signed.get(address);
    if (seen?.signature === signature) signed.delete(address);
    else if (seen) ended.push({ id, address, how: 'superseded' });
    else if (sees(address, planned === 1)) ended.push({ id, address, how: 'reverted' });
  }
  const [lastId] = sql.column<number | null>(
    'SELECT max(id) FROM drift_findings WHERE state = ?',
    source.state,
  );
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
  const plan = await ledger.runs.plan(json);
  const looked = await lookedAt(derivation, recorded, plan);
  if (looked?.length === 0) return [];

  const normal = recorded.mode === 'normal';
  const covered = looked && new Set(looked);
  // Only the plan after an apply observes a diff that state does not show, so that one ends when a plan has no change.
  const settled = new Set(
    plan.changes.filter(({ action }) => action === 'no-op').map(({ address }) => address),
  );
  const { unreadables } = writeOnlyRules((await ledger.runs.history(run)).records);
  const { detected, ended } = compare(
    derivation,
    observe(plan, unreadables, await lastApply(derivation)),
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
  const { sql, ledger, source, facts } = derivation;
  const read = observationReader(ledger);
  const ended: EndedDrift[] = [];
  for (const finding of openFindings(sql, source.state)) {
    const revision = sql.get<Revision>(
      'SELECT * FROM revisions WHERE life = ? AND version = ?',
      finding.life,
      facts.version,
    );
    if (!revision) continue;
    const { before, after } = await readRevisionPair(sql, ledger.vaults, revision);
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
  const { sql, ledger, source, facts } = derivation;
  const { changes, drift } = await ledger.runs.plan(json);
  // A plan that did not refresh knew nothing of the drift, so its update need not have touched it.
  const seen = new Set(drift.map(({ address }) => address));
  const changed = new Set(changes.filter(({ action }) => action !== 'no-op').map(({ address }) => address));
  const reverted = openFindings(sql, source.state)
    .filter(({ address, planned }) => changed.has(address) && (planned === 1 || seen.has(address)))
    .map(({ id, address }): EndedDrift => ({ id, address, how: 'reverted' }));
  const check = { ...facts, normal: true, applied: json };
  return [...(await listEvent(derivation, 'DriftResolved', reverted)), { type: 'DriftChecked', data: check }];
}

/** Writes each state's drift stream from its recorded plans, its versions and its applies. */
export function driftReactor(models: ReadModels): Reactor {
  return {
    name: DRIFT_REACTOR,
    async react(source) {
      if (isStateEvent(source) && makesVersion(source)) {
        return derive(models, 'drift', { source, key: source.data.written.document.key }, afterVersion);
      }
      if (!isRunEvent(source) || (source.type !== 'PlanRecorded' && source.type !== 'RunSucceeded')) return;
      const run = await models.ledger.runs.load(source.runId);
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
