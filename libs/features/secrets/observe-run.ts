import { historyAt } from '#features/history';
import { lastCalls, subjectOfValue, type WriteOnlyRules } from '#features/runs';
import type { Derivation } from '#features/states';
import type { CallStarted, RunRecord } from '#recording';
import {
  expandPattern,
  fieldPathOf,
  printFieldPath,
  valueAt,
  type FieldPath,
  type Plan,
  type ResourceChange,
} from '#terraform';
import { writesAttribute } from './domain/write-only.js';
import { observeValue, unchangedSince, type ObjectObservation } from './observe-version.js';
import { secretsOfObject } from './rows.js';
import { secretPaths } from './secret-paths.js';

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

function historyOf({ tables, source, facts }: Derivation, address: string): number | undefined {
  return historyAt(tables, source.state, address, facts.version);
}

/** Secrets that the plan's refresh could not read back, whether or not a rule then kept the value. */
export async function observeRefresh(
  derivation: Derivation,
  { plan, records, rules }: RunContents,
): Promise<ObjectObservation[]> {
  const { tables, vault } = derivation;
  const keptCalls = new Set(
    records.flatMap((record) =>
      record.type === 'RuleApplied' && record.rule === 'write_only' ? [record.call] : [],
    ),
  );
  const keptAddresses = new Set(
    records.flatMap((record) =>
      record.type === 'CallStarted' && keptCalls.has(record.call) ? [record.address] : [],
    ),
  );
  const drift = new Map(plan.drift.map((change) => [change.address, change]));

  const observations: ObjectObservation[] = [];
  for (const object of plan.prior) {
    const { address, type, values, sensitive } = object;
    const declared = rules.paths(object);
    const history =
      object.deposed === undefined && (drift.has(address) || declared.length > 0)
        ? historyOf(derivation, address)
        : undefined;
    if (history === undefined) continue;
    const known = secretsOfObject(tables, vault, history);
    const writeOnly = rules.values({ address, type, before: values });
    const ruled = new Set(declared.flatMap((pattern) => expandPattern(values, pattern)).map(printFieldPath));
    for (const [path, steps] of secretPaths({ type, value: values, marks: sensitive }, declared)) {
      const seen = observeValue(derivation, valueAt(values, steps), writeOnly);
      const neverRead = writeOnly.kept.some(({ name }) => name === steps.at(-1));
      const kept = ruled.has(path) && (keptAddresses.has(address) || neverRead);
      // A new rule can make a secret of a value that has been in state for long.
      if (!known.has(path) && ruled.has(path) && seen.saw === 'value')
        observations.push({
          history,
          address,
          path,
          writtenIn: await unchangedSince(derivation, history, steps),
          ...seen,
        });
      if (kept || (seen.saw === 'masked' && known.has(path)))
        observations.push({ history, address, path, saw: 'masked-read' });
    }
  }
  return observations;
}

function observeWriteOnly(
  derivation: Derivation,
  history: number,
  call: CallStarted,
  change: ResourceChange | undefined,
): ObjectObservation[] {
  const address = call.address ?? '';
  const configured = writeOnlyOf(call);
  const written = [...configured].filter(([, { steps }]) => change && writesAttribute(change, steps));
  const removed = [...secretsOfObject(derivation.tables, derivation.vault, history)].filter(
    ([path, row]) => row.write_only && !configured.has(path),
  );
  return [
    ...written.map(([path, { print }]): ObjectObservation => ({
      history,
      address,
      path,
      saw: 'value',
      print,
      writeOnly: true,
    })),
    ...removed.map(([path]): ObjectObservation => ({ history, address, path, saw: 'absent' })),
  ];
}

/** A provider that reads the object back at once stores only the placeholder, so the value is in the call alone. */
function maskedWrites(
  derivation: Derivation,
  history: number,
  call: CallStarted,
  answer: RunRecord,
  change: ResourceChange,
  rules: WriteOnlyRules,
): ObjectObservation[] {
  const planned = call.request?.planned;
  if (!planned || answer.type !== 'CallSucceeded' || !answer.object) return [];
  const sent = subjectOfValue(change.type, planned, change.afterSensitive);
  const stored = subjectOfValue(change.type, answer.object, []).value;
  const writeOnly = rules.values(change);
  return [...secretPaths(sent, rules.paths(change))].flatMap(([path, steps]) => {
    const seen = observeValue(derivation, valueAt(sent.value, steps), writeOnly);
    const isLost =
      seen.saw === 'value' && observeValue(derivation, valueAt(stored, steps), writeOnly).saw === 'masked';
    return isLost ? [{ history, address: change.address, path, ...seen }] : [];
  });
}

/** What an apply wrote that no version shows. */
export function observeApply(
  derivation: Derivation,
  { plan, records, rules }: RunContents,
  succeeded: boolean,
): ObjectObservation[] {
  const answers = new Map(
    records.flatMap((record) => (record.type === 'CallSucceeded' ? [[record.call, record]] : [])),
  );
  const [mutations, plans] = [lastCalls(records, 'create', 'update'), lastCalls(records, 'plan')];
  return plan.changes.flatMap((change) => {
    const history =
      change.deposed === undefined && change.mode === 'managed'
        ? historyOf(derivation, change.address)
        : undefined;
    const [mutation, planning] = [mutations.get(change.address), plans.get(change.address)];
    const answer = mutation && answers.get(mutation.call);
    if (history === undefined) return [];
    if (mutation && answer) {
      return [
        ...observeWriteOnly(derivation, history, mutation, change),
        ...maskedWrites(derivation, history, mutation, answer, change, rules),
      ];
    }
    // Removing a write-only value from the configuration plans no change.
    return succeeded && planning && change.action === 'no-op'
      ? observeWriteOnly(derivation, history, planning, undefined)
      : [];
  });
}
