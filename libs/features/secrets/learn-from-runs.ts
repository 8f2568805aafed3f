import type { KeyId } from '#core';
import { placementOf, revisionsOfState, revisionsOfType } from '#features/history';
import {
  DeclaredSecrets,
  factsOfAll,
  isApplying,
  isFromOtherBranch,
  isRunEvent,
  keepRules,
  planSubjects,
  recordSubjects,
  runsOf,
  valuesIn,
} from '#features/runs';
import { isOutput } from '#features/states';
import type { RunRecord } from '#recording';
import {
  factsOf,
  learnSensitiveAttribute,
  rememberFacts,
  rememberProducer,
  sensitiveAttributes,
  type Subject,
} from '#redaction';
import { fromJson, toJson, type Projection, type ProjectionContext } from '#store';
import { parseAddress, type Plan } from '#terraform';
import { learnFromRevisions } from './learn-from-versions.js';
import { db } from './tables.js';

/** A schema is a provider's word, and only these many of its attributes are taken from one value. */
const MAX_LEARNED_PATHS = 200;

interface Learning {
  readonly state: string;
  readonly key: KeyId;
  readonly records: readonly RunRecord[];
}

/** The types of which the records show a sensitive attribute that was not known. */
function learnSchemas({ tables }: ProjectionContext, records: readonly RunRecord[]): Set<string> {
  const seen = new Set<string>();
  const learned = new Set<string>();
  for (const record of records) {
    if (record.type !== 'CallStarted' || record.resourceType === undefined) continue;
    const type = record.resourceType;
    for (const steps of valuesIn(record).flatMap(
      (value) => value?.sensitive?.slice(0, MAX_LEARNED_PATHS) ?? [],
    )) {
      const path = steps
        .flatMap((step) => (typeof step === 'string' ? step : typeof step.key === 'string' ? '*' : []))
        .join('.');
      if (seen.has(`${type} ${path}`)) continue;
      seen.add(`${type} ${path}`);
      if (learnSensitiveAttribute(tables, type, path)) learned.add(type);
    }
  }
  return learned;
}

/** Rules and schemas also make secrets of what the versions so far hold. */
async function learnRulesAndSchemas(
  context: ProjectionContext,
  { state, key, records }: Learning,
): Promise<void> {
  const { tables, ledger } = context;
  const declared = keepRules(tables, await ledger.vaults.forReading(key), state, records);
  if (declared) {
    const ruled = revisionsOfState(tables, state).filter(
      (revision) =>
        !isOutput(placementOf(revision)) &&
        declared.selects({ type: parseAddress(revision.address).type, address: revision.address }),
    );
    await learnFromRevisions(context, ruled, (subject) => declared.factsOf(subject));
  }
  for (const type of learnSchemas(context, records)) {
    const schemas = sensitiveAttributes(tables);
    await learnFromRevisions(context, revisionsOfType(tables, type), (subject) => factsOf(subject, schemas));
  }
}

async function planOfRun({ tables, ledger }: ProjectionContext, run: string): Promise<Plan | undefined> {
  const [json] = tables.column(db.selectFrom('run_plans').select('json').where('run', '=', run));
  return json === undefined ? undefined : runsOf(ledger).plan(fromJson(json));
}

async function learnSecrets(
  context: ProjectionContext,
  { state, key, records }: Learning,
  plan: Plan | undefined,
  more: readonly Subject[] = [],
): Promise<void> {
  const { tables, ledger } = context;
  const declared = await DeclaredSecrets.of(tables, ledger, state);
  for (const subject of more) rememberProducer(tables, state, subject);
  await rememberFacts(
    context,
    state,
    key,
    await factsOfAll(tables, declared, more, recordSubjects(records, plan, declared)),
  );
}

/** Makes a run's secrets the state's from the start of its apply, whether or not a version ever holds them. */
export const runSecretsProjection: Projection = {
  revision: 2,
  async onEvent({ event }, context) {
    if (!isRunEvent(event)) return;
    const { tables, ledger } = context;
    const { runId: run, state } = event;
    const runs = runsOf(ledger);
    if (event.type === 'ArtifactStored' && event.data.kind === 'plan-json') {
      const { payload } = event.data;
      const plan = await runs.plan(payload);
      tables.run(db.replaceInto('run_plans').values({ run, state, json: toJson(payload) }));
      for (const subject of planSubjects(plan)) rememberProducer(tables, state, subject, run);
      // What a refresh found in a real object is no proposal.
      const found = plan.drift.map(({ address, type, after, afterSensitive }) => ({
        address,
        type,
        value: after,
        marks: afterSensitive,
      }));
      await learnSecrets(context, { state, key: payload.key, records: [] }, plan, found);
    } else if (event.type === 'ApplyStarted') {
      const loaded = await runs.load(run);
      const { events, records } = await runs.history(loaded);
      // The stream may be further on, and rows must not depend on how far.
      const { first = 0, count = 0 } =
        events.slice(0, event.revision).findLast((one) => one.type === 'RecordsStored')?.data ?? {};
      const learning = { state, key: loaded.head.key, records: records.slice(0, first + count) };
      const plan = await planOfRun(context, run);
      await learnRulesAndSchemas(context, learning);
      await learnSecrets(context, learning, plan, plan && [...planSubjects(plan)]);
    } else if (event.type === 'RecordsStored') {
      const applying = isApplying(tables, run);
      if (!applying && isFromOtherBranch(tables, run)) return;
      const learning = {
        state,
        key: event.data.payload.key,
        records: (await runs.batch(event.data)).records,
      };
      await learnRulesAndSchemas(context, learning);
      if (applying) await learnSecrets(context, learning, await planOfRun(context, run));
    }
  },
};
