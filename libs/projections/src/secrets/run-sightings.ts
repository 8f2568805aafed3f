import { writesAttribute } from '#domain';
import type { CallStarted, RunRecord } from '#recording';
import {
  expandPattern,
  printFieldPath,
  valueAt,
  type FieldPath,
  type Plan,
  type ResourceChange,
} from '#terraform';
import type { Derivation } from '../engine/derive.js';
import { lifeAt } from '../objects/lives.js';
import type { WriteOnlyRules } from '../runs/declared-rules.js';
import { fieldPathOf, subjectOfValue } from '../runs/recorded-values.js';
import { secretsOfLife } from './rows.js';
import { look, standsSince, type ObjectSighting } from './sightings.js';
import { secretSites } from './sites.js';

export interface RunContents {
  readonly plan: Plan;
  readonly records: readonly RunRecord[];
  readonly rules: WriteOnlyRules;
}

export interface ConfiguredWriteOnly {
  readonly steps: FieldPath;
  readonly print: string;
}

export function writeOnlyOf({ writeOnly = [] }: CallStarted): Map<string, ConfiguredWriteOnly> {
  const values = writeOnly.map(({ path, fingerprint }) => ({ steps: fieldPathOf(path), print: fingerprint }));
  return new Map(values.map((value) => [printFieldPath(value.steps), value]));
}

/** The last call of the kinds for each address. */
export function lastCalls(
  records: readonly RunRecord[],
  ...operations: CallStarted['operation'][]
): Map<string, CallStarted> {
  const calls = records.filter((record) => record.type === 'CallStarted');
  return new Map(
    calls.flatMap((call) =>
      call.address && operations.includes(call.operation) ? [[call.address, call]] : [],
    ),
  );
}

function lifeOf({ sql, source, facts }: Derivation, address: string): number | undefined {
  return lifeAt(sql, source.state, address, facts.version);
}

/** Secrets that the plan's refresh could not read back, whether or not a rule then kept the value. */
export async function sightingsInRefresh(
  derivation: Derivation,
  { plan, records, rules }: RunContents,
): Promise<ObjectSighting[]> {
  const { sql, vault } = derivation;
  const cured = new Set(
    records.flatMap((record) =>
      record.type === 'RuleApplied' && record.rule === 'write_only' ? [record.call] : [],
    ),
  );
  const curedAddresses = new Set(
    records.flatMap((record) =>
      record.type === 'CallStarted' && cured.has(record.call) ? [record.address] : [],
    ),
  );
  const drift = new Map(plan.drift.map((change) => [change.address, change]));

  const sightings: ObjectSighting[] = [];
  for (const object of plan.prior) {
    const { address, type, values, sensitive } = object;
    const declared = rules.paths(object);
    const life =
      object.deposed === undefined && (drift.has(address) || declared.length > 0)
        ? lifeOf(derivation, address)
        : undefined;
    if (life === undefined) continue;
    const known = secretsOfLife(sql, vault, life);
    const unreadables = rules.unreadables({ address, type, before: values });
    const ruled = new Set(declared.flatMap((pattern) => expandPattern(values, pattern)).map(printFieldPath));
    for (const [path, steps] of secretSites({ type, value: values, marks: sensitive }, declared)) {
      const seen = look(derivation, valueAt(values, steps), unreadables);
      const neverRead = unreadables.kept.some(({ name }) => name === steps.at(-1));
      const kept = ruled.has(path) && (curedAddresses.has(address) || neverRead);
      // A new rule can make a secret of a value that has been in state for long.
      if (!known.has(path) && ruled.has(path) && seen.saw === 'value')
        sightings.push({
          life,
          address,
          path,
          writtenIn: await standsSince(derivation, life, steps),
          ...seen,
        });
      if (kept || (seen.saw === 'masked' && known.has(path)))
        sightings.push({ life, address, path, saw: 'masked-read' });
    }
  }
  return sightings;
}

function writeOnlySightings(
  derivation: Derivation,
  life: number,
  call: CallStarted,
  change: ResourceChange | undefined,
): ObjectSighting[] {
  const address = call.address ?? '';
  const configured = writeOnlyOf(call);
  const written = [...configured].filter(([, { steps }]) => change && writesAttribute(change, steps));
  const removed = [...secretsOfLife(derivation.sql, derivation.vault, life)].filter(
    ([path, row]) => row.write_only && !configured.has(path),
  );
  return [
    ...written.map(([path, { print }]): ObjectSighting => ({
      life,
      address,
      path,
      saw: 'value',
      print,
      writeOnly: true,
    })),
    ...removed.map(([path]): ObjectSighting => ({ life, address, path, saw: 'absent' })),
  ];
}

/** A provider that reads the object back at once stores only the placeholder, so the value is in the call alone. */
function maskedWrites(
  derivation: Derivation,
  life: number,
  call: CallStarted,
  answer: RunRecord,
  change: ResourceChange,
  rules: WriteOnlyRules,
): ObjectSighting[] {
  const planned = call.request?.planned;
  if (!planned || answer.type !== 'CallSucceeded' || !answer.object) return [];
  const sent = subjectOfValue(change.type, planned, change.afterSensitive);
  const stored = subjectOfValue(change.type, answer.object, []).value;
  const unreadables = rules.unreadables(change);
  return [...secretSites(sent, rules.paths(change))].flatMap(([path, steps]) => {
    const seen = look(derivation, valueAt(sent.value, steps), unreadables);
    const isLost =
      seen.saw === 'value' && look(derivation, valueAt(stored, steps), unreadables).saw === 'masked';
    return isLost ? [{ life, address: change.address, path, ...seen }] : [];
  });
}

/** What an apply wrote that no version shows. */
export function sightingsInApply(
  derivation: Derivation,
  { plan, records, rules }: RunContents,
  succeeded: boolean,
): ObjectSighting[] {
  const answers = new Map(
    records.flatMap((record) => (record.type === 'CallSucceeded' ? [[record.call, record]] : [])),
  );
  const [mutations, plans] = [lastCalls(records, 'create', 'update'), lastCalls(records, 'plan')];
  return plan.changes.flatMap((change) => {
    const life =
      change.deposed === undefined && change.mode === 'managed'
        ? lifeOf(derivation, change.address)
        : undefined;
    const [mutation, planning] = [mutations.get(change.address), plans.get(change.address)];
    const answer = mutation && answers.get(mutation.call);
    if (life === undefined) return [];
    if (mutation && answer) {
      return [
        ...writeOnlySightings(derivation, life, mutation, change),
        ...maskedWrites(derivation, life, mutation, answer, change, rules),
      ];
    }
    // Removing a write-only value from the configuration plans no change.
    return succeeded && planning && change.action === 'no-op'
      ? writeOnlySightings(derivation, life, planning, undefined)
      : [];
  });
}
