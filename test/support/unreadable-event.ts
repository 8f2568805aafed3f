import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Ledger } from './ledger.js';

/** Makes a state's first version look as if a later release had written it, or takes that back. */
export function setFirstEventReadable({ dataDir }: Ledger, state: string, isReadable: boolean): void {
  const [from, to] = isReadable ? [9, 1] : [1, 9];
  const log = new Database(join(dataDir, 'ledger.sqlite'));
  log
    .prepare(
      `UPDATE events SET data = CAST(replace(CAST(data AS TEXT), '{"v":${from},', '{"v":${to},') AS BLOB)
       WHERE type = 'StateWritten' AND revision = 0 AND CAST(data AS TEXT) ->> '$.state' = ?`,
    )
    .run(state);
  log.close();
}
