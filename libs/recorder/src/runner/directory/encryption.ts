import type { Environment } from '#local';
import { encryptionBlocks, encryptionBlocksInVariable } from '#terraform';
import type { WorkingDirectory } from './working-directory.js';

/** Whether OpenTofu has keys, which may be for the state, the plan or remote states. */
export function usesEncryption(workingDirectory: WorkingDirectory, env: Environment): boolean {
  return Boolean(env.TF_ENCRYPTION) || workingDirectory.find(encryptionBlocks).includes('key_provider');
}

export function encryptsState(workingDirectory: WorkingDirectory, env: Environment): boolean {
  if (!usesEncryption(workingDirectory, env)) return false;
  return [
    ...encryptionBlocksInVariable(env.TF_ENCRYPTION ?? ''),
    ...workingDirectory.find(encryptionBlocks),
  ].includes('state');
}
