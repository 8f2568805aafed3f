import type { Interceptor } from './call.js';
import { ioTurn } from './waits.js';

const REMEDY =
  'A provisioner started Terraform or OpenTofu, which inherited the providers and the backend of the outer run. ' +
  'Begin the command with "unset TF_REATTACH_PROVIDERS TF_HTTP_ADDRESS TF_HTTP_LOCK_ADDRESS ' +
  'TF_HTTP_UNLOCK_ADDRESS TF_HTTP_USERNAME TF_HTTP_PASSWORD;"';

/**
 * Turns away an engine that a provisioner started. Every engine begins by asking for schemas, and from
 * version 1.6 asks only once, so a request that comes while a provisioner runs is from another engine.
 * It goes first in the chain, which keeps that engine's calls out of attribution and the recording.
 */
export function refuseNestedEngines(isProvisioning: () => boolean): Interceptor {
  return async (call, next) => {
    if (call.method !== 'GetProviderSchema') return next(call);
    await ioTurn();
    return isProvisioning() ? call.refusal('Nested run inside tfledger', REMEDY) : next(call);
  };
}
