import { hasCode, type KeyId, type PayloadRef } from '#core';
import { isStateEvent, keyIdOf } from '#domain';
import type { Projection, ProjectionContext } from '../engine/projection.js';
import type { Sql } from '../engine/sql.js';
import { subjectOf } from '../objects/entries.js';
import { readRevision, type Revision } from '../objects/revisions.js';
import { rememberSecrets, remoteStateName } from '../redaction/projection.js';
import { secretsOf } from '../redaction/secret-set.js';
import type { Subject } from '../redaction/subject.js';
import { planSubjects } from '../runs/secrets.js';

/** The audit trail: these repeat only what the events themselves still say. */
const KEPT_TABLES = new Set(['states', 'streams', 'log']);

const TABLES_BY_STATE = `
  SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
  WHERE tables.type = 'table' AND columns.name = 'state'`;

const REMOTE_STATE_REVISIONS = `
  SELECT * FROM revisions
  WHERE state IN (SELECT state FROM secret_sources WHERE producer = ?) AND address LIKE '%terraform_remote_state.%'`;

const CONSUMER_PLANS = `
  SELECT state, json FROM run_plans WHERE state IN (SELECT state FROM secret_sources WHERE producer = ?)`;

/** Which of a purged state's outputs were secret is no longer known, so its consumers hide them all. */
async function hideOutputsInConsumers(producer: string, context: ProjectionContext): Promise<void> {
  const { sql, ledger } = context;
  const hide = async (consumer: string, key: KeyId, read: () => Promise<Subject[]>): Promise<void> => {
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
  for (const revision of sql.all<Revision>(REMOTE_STATE_REVISIONS, producer)) {
    await hide(revision.state, revision.key, async () => {
      const object = await readRevision(ledger.vaults, revision);
      return object ? [subjectOf(object)] : [];
    });
  }
  // A plan that was never applied holds outputs that no version does.
  for (const { state, json } of sql.all<{ state: string; json: string }>(CONSUMER_PLANS, producer)) {
    const ref = JSON.parse(json) as PayloadRef;
    await hide(state, ref.key, async () => [...planSubjects(await ledger.runs.plan(ref))]);
  }
}

function deleteRows(sql: Sql, state: string): void {
  sql.run('DELETE FROM value_index WHERE life IN (SELECT life FROM revisions WHERE state = ?)', state);
  // Another process may still have the key, and so may the store if the purge was interrupted.
  sql.run('UPDATE log SET note = NULL WHERE state = ?', state);
  for (const table of sql.column<string>(TABLES_BY_STATE)) {
    if (!KEPT_TABLES.has(table)) sql.run(`DELETE FROM "${table}" WHERE state = ?`, state);
  }
}

/** Removes a purged state from every other read model. */
export const purgeProjection: Projection = {
  revision: 2,
  schema: '',

  async onEvent({ event }, context) {
    if (!isStateEvent(event) || event.type !== 'StatePurged') return;
    const { sql, ledger } = context;
    await hideOutputsInConsumers(event.state, context);
    deleteRows(sql, event.state);
    // Every server gets here, and not only the one that destroyed the keys.
    ledger.keyring.forget(keyIdOf(event.state, event.data.generation));
    sql.run('UPDATE checkpoint SET epoch = ?', ledger.newId());
  },
};
