import type { RollbackPreview } from '#contract';
import { rollbackChanges } from '#domain';
import type { ReadModels, StateRequest } from '../read-models.js';
import { requireState } from './list-states.js';
import { findVersion, loadVersion } from './versions.js';

export async function previewRollback(
  models: ReadModels,
  request: StateRequest,
  version: number,
): Promise<RollbackPreview> {
  const sql = await models.current();
  const { deleted } = requireState(sql, request);
  const current = await findVersion(models, request);
  const old = await loadVersion(models, request, String(version));
  const [comparedWith = version] = sql.column<number>(
    'SELECT max(version) FROM versions WHERE state = ? AND version <= ? AND objects IS NOT NULL',
    request.state,
    Math.max(current.version, version),
  );
  const readable = await loadVersion(models, request, String(comparedWith), old);
  return {
    currentVersion: current.version,
    comparedWith,
    changes: rollbackChanges(deleted ? undefined : readable.state, old.state),
  };
}
