import { parseFieldPath, printFieldPath } from '#terraform';
import type { Sql } from '../engine/sql.js';
import { subjectOf } from '../objects/entries.js';
import { readRevision, type Revision } from '../objects/revisions.js';
import type { ReadModels } from '../read-models.js';
import { shownPath } from '../redaction/shown-path.js';
import type { SecretRow } from './rows.js';

/** A secret's path as a reader may see it, judged by the last that was stored of its object. */
export async function shownSecretPath(
  models: ReadModels,
  sql: Sql,
  { state, life }: SecretRow,
  path: string,
): Promise<string> {
  const lens = await models.redactor(state);
  const steps = parseFieldPath(path);
  if (steps.length === 1) return lens.text(path);
  const object = await readRevision(
    models.ledger.vaults,
    sql.get<Revision>(
      'SELECT * FROM revisions WHERE life = ? AND location IS NOT NULL ORDER BY id DESC LIMIT 1',
      life,
    ),
  );
  return lens.text(printFieldPath(shownPath(steps, object && lens.value(subjectOf(object)))));
}
