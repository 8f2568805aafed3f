import type { JsonValue } from '#core';
import type { RunRecord } from '#recording';
import {
  factsOf,
  sensitiveAttributes,
  StateReader,
  type Fact,
  type Redactor,
  type Subject,
} from '#redaction';
import { breathing, type Tables } from '#store';
import type { FieldPath, Plan } from '#terraform';
import { PlanMarks, subjectOfValue } from '../recorded-values.js';
import { runsOf, type LoadedRun } from '../run-streams.js';
import { valuesIn } from '../sensitive-paths.js';
import { isApplying } from './branches.js';
import { DeclaredSecrets } from './declared-secrets.js';

export function* planSubjects(plan: Plan): Generator<Subject> {
  const named = (type: string, value: JsonValue, marks: readonly FieldPath[]): Subject => ({
    type,
    value: { value },
    marks: marks.map((path) => ['value', ...path]),
  });
  for (const { name, value, sensitive } of [...plan.variables, ...plan.sensitiveLiterals])
    if (sensitive) yield named(`var.${name}`, value, [[]]);
  for (const { address, type, before, after, beforeSensitive, afterSensitive } of [
    ...plan.changes,
    ...plan.drift,
  ]) {
    yield { address, type, value: before, marks: beforeSensitive };
    yield { address, type, value: after, marks: afterSensitive };
  }
  for (const { name, before, after, beforeSensitive, afterSensitive } of plan.outputs) {
    yield named(`output.${name}`, before, beforeSensitive);
    yield named(`output.${name}`, after, afterSensitive);
  }
  for (const { address, type, mode, values, sensitive } of plan.prior)
    if (mode === 'data' || sensitive.length > 0) yield { address, type, value: values, marks: sensitive };
}

/** The values in records that something marks, or that a rule may point at. */
export function* recordSubjects(
  records: readonly RunRecord[],
  plan: Plan | undefined,
  declared: DeclaredSecrets,
): Generator<Subject> {
  for (const record of records) {
    const call = record.type === 'CallStarted' ? record : undefined;
    const { address, resourceType: type } = call ?? {};
    // Marks borrowed from other objects of the type would make secrets of what is public in this one.
    const marks = PlanMarks.of(plan).on({ address });
    const isRuled = type !== undefined && declared.selects({ type, address });
    for (const value of valuesIn(record)) {
      if (value?.value && (isRuled || marks.length + (value.sensitive?.length ?? 0) > 0))
        yield { ...subjectOfValue(type, value, marks), address };
    }
  }
}

export async function factsOfAll(
  tables: Tables,
  declared: DeclaredSecrets,
  ...lists: Iterable<Subject>[]
): Promise<Fact[]> {
  const [schemas, breathe] = [sensitiveAttributes(tables), breathing()];
  const facts = new Map<string, Fact>();
  for (const subjects of lists) {
    for (const subject of subjects) {
      for (const fact of factsOf(subject, schemas).concat(declared.factsOf(subject))) {
        const key = `${fact.kind} ${fact.text}`;
        if (!facts.has(key)) facts.set(key, fact);
      }
      await breathe();
    }
  }
  return [...facts.values()];
}

/** Each page of a run would otherwise go through its whole plan again. Several runs can have the same plan. */
const knownFacts = new WeakMap<
  Plan,
  { readonly run: string; readonly records: number; readonly facts: Fact[] }
>();

/** As `redactorOfRun`, for rows that were derived from a run. */
export async function redactorOfRunId(reader: StateReader, id: string): Promise<Redactor> {
  if (isApplying(reader.tables, id)) return reader.hiding();
  const runs = await reader.inspect(runsOf);
  const run = await runs.load(id);
  const json = run.head.artifacts['plan-json'];
  const contents = { plan: json && (await runs.plan(json)), records: (await runs.history(run)).records };
  return redactorOfRun(reader, run, contents);
}

/** The redactor for all that comes from a run. Until its apply starts, its secrets are not among the state's. */
export async function redactorOfRun(
  reader: StateReader,
  { id, head }: LoadedRun,
  { plan, records }: { readonly plan?: Plan; readonly records: readonly RunRecord[] },
): Promise<Redactor> {
  if (isApplying(reader.tables, id)) return reader.hiding();
  const known = plan && knownFacts.get(plan);
  let facts = known?.run === id && known.records === records.length ? known.facts : undefined;
  if (!facts) {
    const declared = await reader.inspect((ledger) =>
      DeclaredSecrets.of(reader.tables, ledger, head.state, records),
    );
    facts = await factsOfAll(
      reader.tables,
      declared,
      plan ? planSubjects(plan) : [],
      recordSubjects(records, plan, declared),
    );
    if (plan) knownFacts.set(plan, { run: id, records: records.length, facts });
  }
  return reader.hiding({ run: id, key: head.key, facts });
}
