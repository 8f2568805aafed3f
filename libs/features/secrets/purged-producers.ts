import { hasCode, type KeyId } from '#core';
import { readRevision, revisionsOfState } from '#features/history';
import { runsOf } from '#features/runs';
import { isStateEvent, subjectOfObject } from '#features/states';
import { consumersOf, rememberSecrets, remoteStateName, secretsOf, type Subject } from '#redaction';
import { fromJson, type Projection, type ProjectionContext } from '#store';
import { planSubjects } from './learn-from-runs.js';
import { db } from './tables.js';

async function hideOutputs(context: ProjectionContext, consumer: string, producer: string): Promise<void> {
  const { tables, ledger } = context;
  const hide = async (key: KeyId, read: () => Promise<Subject[]>): Promise<void> => {
    try {
      const secrets = (await read())
        .filter(({ value }) => remoteStateName(value) === producer)
        .flatMap((subject) => secretsOf({ ...subject, marks: [['outputs']] }));
      await rememberSecrets(context, consumer, key, secrets);
    } catch (error) {
      // Nothing of a consumer that is itself purged or damaged is shown, and the others must not go without.
      if (!hasCode(error, 'key_destroyed', 'payload_damaged')) throw error;
    }
  };
  for (const revision of revisionsOfState(tables, consumer, 'terraform_remote_state')) {
    await hide(revision.key, async () => {
      const object = await readRevision(ledger, revision);
      return object ? [subjectOfObject(object)] : [];
    });
  }
  // A plan that was never applied holds outputs that no version does.
  for (const ref of tables
    .column(db.selectFrom('run_plans').select('json').where('state', '=', consumer))
    .map(fromJson))
    await hide(ref.key, async () => [...planSubjects(await runsOf(ledger).plan(ref))]);
}

/** Which of a purged state's outputs were secret is no longer known, so its consumers hide them all. */
export const purgedProducersProjection: Projection = {
  revision: 2,

  async onEvent({ event }, context) {
    if (!isStateEvent(event) || event.type !== 'StatePurged') return;
    for (const consumer of consumersOf(context.tables, event.state))
      await hideOutputs(context, consumer, event.state);
  },
};
