import type { PayloadRef } from '#core';
import { isRunEvent, PlanMarks, runsOf, subjectOfValue } from '#features/runs';
import { isOutput, readAt, type StateProjection } from '#features/states';
import type { RecordedValue, RunRecord } from '#recording';
import { rememberProducer, rememberSecrets, secretsOf, type Subject } from '#redaction';
import { fromJson, toJson, type ProjectionContext } from '#store';
import type { FieldPath, Plan } from '#terraform';
import { DeclaredSecrets, declareSecrets, ruledObject } from './declared-secrets.js';
import { db } from './tables.js';

export function* planSubjects(plan: Plan): Generator<Subject> {
  for (const value of plan.secrets) yield { type: 'variable', value, marks: [[]] };
  for (const { type, before, after, beforeSensitive, afterSensitive } of [...plan.changes, ...plan.drift]) {
    yield { type, value: before, marks: beforeSensitive };
    yield { type, value: after, marks: afterSensitive };
  }
  for (const { type, mode, values, sensitive } of plan.prior) {
    if (mode === 'data') yield { type, value: values, marks: sensitive };
  }
}

function* recordSubjects(records: readonly RunRecord[], planMarks: PlanMarks): Generator<Subject> {
  for (const record of records) {
    let values: (RecordedValue | undefined)[] = [];
    let marks: FieldPath[] = [];
    if (record.type === 'CallStarted') {
      values = [record.request?.prior, record.request?.planned, record.request?.config];
      // Marks borrowed from other objects of the type would make secrets of what is public in this one.
      marks = planMarks.on({ address: record.address });
    } else if (record.type === 'RuleApplied') values = [record.original];
    else if ('object' in record) values = [record.object];
    for (const value of values) {
      if (!value?.value || marks.length + (value.sensitive?.length ?? 0) === 0) continue;
      yield subjectOfValue(record.type === 'CallStarted' ? record.resourceType : undefined, value, marks);
    }
  }
}

function* declaredInPlan(declared: DeclaredSecrets, plan: Plan): Generator<string> {
  for (const change of [...plan.changes, ...plan.drift]) {
    yield* declared.in(change, change.before);
    yield* declared.in(change, change.after);
  }
}

function* declaredInCalls(declared: DeclaredSecrets, records: readonly RunRecord[]): Generator<string> {
  for (const record of records) {
    if (record.type !== 'CallStarted' || record.resourceType === undefined) continue;
    const object = { type: record.resourceType, address: record.address };
    if (!declared.selects(object)) continue;
    for (const value of [record.request?.prior, record.request?.planned, record.request?.config]) {
      if (value) yield* declared.in(object, subjectOfValue(object.type, value, []).value);
    }
  }
}

async function remember(
  context: ProjectionContext,
  state: string,
  source: PayloadRef,
  subjects: Iterable<Subject>,
  findDeclared: (declared: DeclaredSecrets) => Iterable<string>,
): Promise<void> {
  const declared = await DeclaredSecrets.of(context, state);
  const secrets = new Set(declared && findDeclared(declared));
  for (const subject of subjects) {
    for (const secret of secretsOf(subject)) secrets.add(secret);
    rememberProducer(context, state, subject);
    await context.breathe();
  }
  await rememberSecrets(context, state, source.key, secrets);
}

/** Adds what plans, provider schemas and `write_only` rules mark to a state's secrets, whether or not a version ever holds it. */
export const runSecretsProjection: StateProjection = {
  revision: 1,

  async onEvent({ event }, context) {
    if (!isRunEvent(event)) return;
    const { tables, ledger } = context;
    const { runId, state } = event;
    if (event.type === 'ArtifactStored' && event.data.kind === 'plan-json') {
      const { payload } = event.data;
      const plan = await runsOf(ledger).plan(payload);
      await remember(context, state, payload, planSubjects(plan), (declared) =>
        declaredInPlan(declared, plan),
      );
      tables.run(db.replaceInto('run_plans').values({ run: runId, state, json: toJson(payload) }));
    } else if (event.type === 'RecordsStored') {
      const [json] = tables.column(db.selectFrom('run_plans').select('json').where('run', '=', runId));
      const plan = json === undefined ? undefined : await runsOf(ledger).plan(fromJson(json));
      const { records } = await runsOf(ledger).batch(event.data);
      const { payload } = event.data;
      const rules = records.flatMap((record) => (record.type === 'RulesDeclared' ? record.rules : []));
      await declareSecrets(context, state, payload.key, rules);
      await remember(context, state, payload, recordSubjects(records, PlanMarks.of(plan)), (declared) =>
        declaredInCalls(declared, records),
      );
    }
  },

  async onVersion({ state, document, after, changes }, context) {
    const declared = await DeclaredSecrets.of(context, state);
    if (!declared) return;
    const secrets = changes.flatMap(({ after: entry }) => {
      if (!entry || isOutput(entry)) return [];
      const object = ruledObject(entry.address);
      return declared.selects(object) ? declared.in(object, readAt(after, entry).attributes) : [];
    });
    await rememberSecrets(context, state, document.ref.key, secrets);
  },
};
