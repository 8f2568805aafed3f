import type { Environment } from '#local';
import { encryptionBlocks, encryptionBlocksInVariable } from '#terraform';
import type { WorkingDirectory } from './working-directory.js';

/** Whether OpenTofu has keys, which may be for the state, the plan or remote states. */
export function usesEncryption(workspace: WorkingDirectory, env: Environment): boolean {
  return Boolean(env.TF_ENCRYPTION) || workspace.find(encryptionBlocks).includes('key_provider');
}

export function encryptsState(workspace: WorkingDirectory, env: Environment): boolean {
  if (!usesEncryption(workspace, env)) return false;
  return [
    ...encryptionBlocksInVariable(env.TF_ENCRYPTION ?? ''),
    ...workspace.find(encryptionBlocks),
  ].includes('state');
}
