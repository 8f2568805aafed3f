import { revisionsOfState } from '#features/history';
import { dependenciesOfRun, isRunEvent, planSubjects, runsOf } from '#features/runs';
import { isStateEvent, type StateProjection } from '#features/states';
import {
  consumersOf,
  factsAt,
  producersOf,
  rememberFacts,
  sourcesOfRemoteState,
  sourcesOfStates,
  type Fact,
  type Subject,
} from '#redaction';
import { fromJson, isAmong, type ProjectionContext } from '#store';
import { valueAt, type Plan } from '#terraform';
import { learnFromRevisions, unlessUnreadable } from './learn-from-versions.js';
import { db } from './tables.js';

const PRODUCER_PURGED = 'producer-purged';

/** Terragrunt passes outputs on as variables, and nothing says which. */
function inputsOf({ variables }: Plan): Fact[] {
  return variables.flatMap(({ name, value }) =>
    factsAt({ type: `var.${name}`, value: { value }, marks: [] }, ['value'], value, 'credential'),
  );
}

/** In what the consumer read before the purge. */
async function hideOutputs(context: ProjectionContext, producer: string): Promise<void> {
  const { tables, ledger, partition: consumer, breathe } = context;
  const [purgedAt = 0] = tables.column(
    db.selectFrom('purges').select('position').where('producer', '=', producer),
  );
  const sources = sourcesOfStates(tables, [producer]);
  const outputsOf = (subject: Subject): Fact[] =>
    sourcesOfRemoteState(subject.value).some((source) => sources.includes(source))
      ? factsAt(subject, ['outputs'], valueAt(subject.value, ['outputs']) ?? null, 'credential')
      : [];
  const revisions = revisionsOfState(tables, consumer, 'terraform_remote_state');
  await learnFromRevisions(
    context,
    revisions.filter(({ position }) => position < purgedAt),
    outputsOf,
  );
  // A plan that was never applied holds outputs that no version does.
  const plans = db.selectFrom('run_plans').select(['run', 'json']).where('state', '=', consumer);
  for (const { run, json } of tables.all(plans.where('position', '<', purgedAt))) {
    await unlessUnreadable(async () => {
      const plan = await context.load(() => runsOf(ledger).plan(fromJson(json)));
      const isDependency = dependenciesOfRun(tables, run)?.some(({ source }) => sources.includes(source));
      const facts = [...planSubjects(plan)].flatMap(outputsOf).concat(isDependency ? inputsOf(plan) : []);
      await rememberFacts(context, consumer, fromJson(json).key, facts);
    });
    await breathe();
  }
}

/** A consumer may be projected after a purge that came later in the log. */
function noteLaterPurges(
  { tables, partition, tell }: ProjectionContext,
  position: number,
  run?: string,
): void {
  const producers = producersOf(tables, partition, run);
  if (producers.length === 0) return;
  const later = db.selectFrom('purges').select('producer').where('position', '>', position);
  for (const subject of tables.column(later.where(isAmong('producer', producers))))
    tell(partition, { type: PRODUCER_PURGED, subject });
}

/** Which of a purged state's outputs were secret is no longer known, so its consumers hide them all. */
export const purgedProducersProjection: StateProjection = {
  revision: 4,

  onEvent({ event, position }, context) {
    if (isRunEvent(event) && event.type === 'ArtifactStored') noteLaterPurges(context, position, event.runId);
    if (!isStateEvent(event) || event.type !== 'StatePurged') return;
    const { tables, tell } = context;
    const purge = db.insertInto('purges').values({ producer: event.state, position });
    tables.run(
      purge.onConflict((conflict) => conflict.doUpdateSet({ position }).where('position', '<', position)),
    );
    for (const consumer of consumersOf(tables, event.state))
      tell(consumer, { type: PRODUCER_PURGED, subject: event.state });
  },

  onVersion: ({ position }, context) => noteLaterPurges(context, position),

  async onMessage({ type, subject }, context) {
    if (type === PRODUCER_PURGED) await hideOutputs(context, subject);
  },
};
