import type { Environment } from '#local';
import type { WorkingDirectory } from './working-directory.js';

/** In HCL or in JSON. */
const STATE_BLOCK = /(^|[\s{])state\s*\{|"state"\s*:\s*[[{]/;

/** Whether OpenTofu has keys, which may be for the state, the plan or remote states. */
export function usesEncryption(workspace: WorkingDirectory, env: Environment): boolean {
  return Boolean(env.TF_ENCRYPTION) || workspace.mentions(/\bkey_provider\b/);
}

export function encryptsState(workspace: WorkingDirectory, env: Environment): boolean {
  if (!usesEncryption(workspace, env)) return false;
  return STATE_BLOCK.test(env.TF_ENCRYPTION ?? '') || workspace.mentions(STATE_BLOCK);
}
