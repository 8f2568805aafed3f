import { messageOf } from '#core';
import { hasMark } from '#terraform';
import type { Interceptor } from '../tap/call.js';
import type { Recording } from './recording.js';
import { notify, type RunExtension, type RunSettings } from './settings.js';

/** Warns when a write-only value changed and the plan will not write it, which the engine cannot see. */
export function unwrittenSecretsWarning(settings: RunSettings, recording: Recording): RunExtension {
  let sawWriteOnly = false;
  const watch: Interceptor = (call, next) => {
    sawWriteOnly ||=
      call.operation === 'plan' && call.schema !== undefined && hasMark(call.schema, 'writeOnly');
    return next(call);
  };
  return {
    interceptors: () => [watch],
    async checkPlan() {
      try {
        for (const { address, path } of sawWriteOnly ? await recording.unwrittenSecrets() : []) {
          const remedy = `Raise its version attribute, such as ${path}_version, or replace the object.`;
          notify(
            settings,
            `Warning: ${path} of ${address} has a new value, which this plan will not write. ${remedy}`,
          );
        }
      } catch (error) {
        // A warning is no reason to stop a run.
        notify(settings, `Write-only values were not compared with those last written. ${messageOf(error)}`);
      }
    },
  };
}
