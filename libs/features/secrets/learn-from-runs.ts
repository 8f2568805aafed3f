import type { KeyId } from '#core';
import { placementOf, revisionsOfState } from '#features/history';
import {
  DeclaredSecrets,
  dependenciesThatCount,
  factsOfAll,
  isApplying,
  isFromOtherBranch,
  isRunEvent,
  keepRules,
  planSubjects,
  recordSubjects,
  runsOf,
  sensitivePathsIn,
  sourcesOfDependencies,
} from '#features/runs';
import { isOutput } from '#features/states';
import type { RunRecord } from '#recording';
import { rememberFacts, rememberProducer, rememberSource, type Subject } from '#redaction';
import { fromJson, PACK_BYTES, toJson, type Projection, type ProjectionContext } from '#store';
import { parseAddress, type Plan } from '#terraform';
import { learnFromRevisions } from './learn-from-versions.js';
import { learnSchemas } from './learn-schemas.js';
import { db } from './tables.js';

/** A plan is parsed without a pause. */
const HEAVY_PLAN_BYTES = 16 * 1024 * 1024;

interface Learning {
  readonly state: string;
  readonly key: KeyId;
  readonly records: readonly RunRecord[];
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
  learnSchemas(context, sensitivePathsIn(records));
}

async function planOfRun(
  { tables, ledger, load }: ProjectionContext,
  run: string,
): Promise<Plan | undefined> {
  const [json] = tables.column(db.selectFrom('run_plans').select('json').where('run', '=', run));
  return json === undefined ? undefined : load(() => runsOf(ledger).plan(fromJson(json)));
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
  async onEvent({ event, position }, context) {
    if (!isRunEvent(event)) return;
    const { tables, ledger, load } = context;
    const { runId: run, state } = event;
    const runs = runsOf(ledger);
    // The state may hold a dependency's outputs from before its first recorded apply, so a plan is enough.
    for (const { source } of dependenciesThatCount(tables, event) ?? [])
      rememberSource(tables, state, source);
    if (event.type === 'RunStarted' || event.type === 'RunContinued') {
      for (const { source } of sourcesOfDependencies(event.data.terragrunt?.dependencies ?? []))
        rememberSource(tables, state, source, run);
    } else if (event.type === 'ArtifactStored' && event.data.kind === 'plan-json') {
      const { payload } = event.data;
      // The others find it in the cache.
      const isHeavy = 'packs' in payload && payload.packs.length * PACK_BYTES > HEAVY_PLAN_BYTES;
      const plan = await (isHeavy ? context.heavy : load)(() => runs.plan(payload));
      tables.run(db.replaceInto('run_plans').values({ run, state, position, json: toJson(payload) }));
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
      const loaded = await load(() => runs.load(run));
      const { events, records } = await load(() => runs.history(loaded));
      // The stream may be further on, and rows must not depend on how far.
      const { first = 0, count = 0 } =
        events.slice(0, event.revision).findLast((one) => one.type === 'RecordsStored')?.data ?? {};
      const learning = { state, key: loaded.head.key, records: records.slice(0, first + count) };
      const plan = await planOfRun(context, run);
      await learnRulesAndSchemas(context, learning);
      await learnSecrets(context, learning, plan, plan && [...planSubjects(plan)]);
    } else if (event.type === 'RecordsStored') {
      const applying = isApplying(tables, run);
      if (!applying && (event.data.declaresRules === false || isFromOtherBranch(tables, run))) return;
      const learning = {
        state,
        key: event.data.payload.key,
        records: (await load(() => runs.batch(event.data))).records,
      };
      await learnRulesAndSchemas(context, learning);
      if (applying) await learnSecrets(context, learning, await planOfRun(context, run));
    }
  },
};
