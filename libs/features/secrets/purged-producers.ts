import { revisionsOfState } from '#features/history';
import { planSubjects, runsOf } from '#features/runs';
import { isStateEvent } from '#features/states';
import { consumersOf, factsAt, rememberFacts, remoteStateName, type Fact, type Subject } from '#redaction';
import { fromJson, type Projection, type ProjectionContext } from '#store';
import { valueAt } from '#terraform';
import { learnFromRevisions, unlessUnreadable } from './learn-from-versions.js';
import { db } from './tables.js';

async function hideOutputs(context: ProjectionContext, consumer: string, producer: string): Promise<void> {
  const { tables, ledger } = context;
  const outputsOf = (subject: Subject): Fact[] =>
    remoteStateName(subject.value) === producer
      ? factsAt(subject, ['outputs'], valueAt(subject.value, ['outputs']) ?? null, 'credential')
      : [];
  await learnFromRevisions(context, revisionsOfState(tables, consumer, 'terraform_remote_state'), outputsOf);
  // A plan that was never applied holds outputs that no version does.
  for (const json of tables.column(db.selectFrom('run_plans').select('json').where('state', '=', consumer))) {
    await unlessUnreadable(async () => {
      const subjects = [...planSubjects(await runsOf(ledger).plan(fromJson(json)))];
      await rememberFacts(context, consumer, fromJson(json).key, subjects.flatMap(outputsOf));
    });
  }
}

/** Which of a purged state's outputs were secret is no longer known, so its consumers hide them all. */
export const purgedProducersProjection: Projection = {
  revision: 3,
  async onEvent({ event }, context) {
    if (!isStateEvent(event) || event.type !== 'StatePurged') return;
    for (const consumer of consumersOf(context.tables, event.state))
      await hideOutputs(context, consumer, event.state);
  },
};
