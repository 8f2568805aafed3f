import type { RollbackPreview } from '#api';
import { rollbackChanges } from '#domain';
import type { ReadModels, StateRequest } from '../read-models.js';
import { requireState } from './list-states.js';
import { loadVersion } from './versions.js';

export async function previewRollback(
  models: ReadModels,
  request: StateRequest,
  version: number,
): Promise<RollbackPreview> {
  const { deleted } = requireState(await models.current(), request);
  const current = await loadVersion(models, request);
  const old = await loadVersion(models, request, String(version), current);
  return {
    currentVersion: current.version,
    changes: rollbackChanges(deleted ? undefined : current.state, old.state),
  };
}
