import { hasCode } from '#core';
import { isStateEvent, keyIdOf } from '#domain';
import type { Projection, ProjectionContext } from '../engine/projection.js';
import type { Sql } from '../engine/sql.js';
import { subjectOf } from '../objects/entries.js';
import { readRevision, type Revision } from '../objects/revisions.js';
import { rememberSecrets, remoteStateName } from '../redaction/projection.js';
import { secretsOf } from '../redaction/secret-set.js';

/** The audit trail: these repeat only what the events themselves still say. */
const KEPT_TABLES = new Set(['states', 'streams', 'log']);

const TABLES_BY_STATE = `
  SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
  WHERE tables.type = 'table' AND columns.name = 'state'`;

const REMOTE_STATE_REVISIONS = `
  SELECT * FROM revisions
  WHERE state IN (SELECT state FROM secret_sources WHERE producer = ?) AND address LIKE '%terraform_remote_state.%'`;

/** Which of a purged state's outputs were secret is no longer known, so its consumers hide them all. */
async function hideOutputsInConsumers(producer: string, context: ProjectionContext): Promise<void> {
  for (const revision of context.sql.all<Revision>(REMOTE_STATE_REVISIONS, producer)) {
    try {
      const object = await readRevision(context.ledger.vaults, revision);
      if (!object || remoteStateName(object.attributes) !== producer) continue;
      const secrets = secretsOf({ ...subjectOf(object), marks: [['outputs']] });
      await rememberSecrets(context, revision.state, revision.key, secrets);
    } catch (error) {
      // Nothing of a consumer that is itself purged or damaged is shown, and the others must not go without.
      if (!hasCode(error, 'key_destroyed') && !hasCode(error, 'payload_damaged')) throw error;
    }
  }
}

function deleteRows(sql: Sql, state: string): void {
  sql.run('DELETE FROM value_index WHERE life IN (SELECT life FROM revisions WHERE state = ?)', state);
  for (const table of sql.column<string>(TABLES_BY_STATE)) {
    if (!KEPT_TABLES.has(table)) sql.run(`DELETE FROM "${table}" WHERE state = ?`, state);
  }
}

/** Removes a purged state from every other read model. */
export const purgeProjection: Projection = {
  revision: 1,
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
