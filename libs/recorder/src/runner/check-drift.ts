import { LedgerError } from '#core';
import { EngineArguments } from './engine/arguments.js';
import { makePlan } from './make-plan.js';
import type { RunSettings } from './settings.js';
import { withJob } from './with-job.js';

const MODE_FLAGS = ['destroy', 'refresh', 'refresh-only', 'replace', 'out', 'json', 'detailed-exitcode'];

/** Records a refresh-only plan, which writes no state. Resolves with the run, or undefined if the plan failed. */
export async function checkDrift(
  settings: RunSettings,
  words: readonly string[],
): Promise<string | undefined> {
  const own = EngineArguments.parse(words);
  if (own.operands.length > 0 || own.only(...MODE_FLAGS).words().length > 0) {
    throw new LedgerError('invalid', 'bad_arguments', 'A drift check is always a refresh-only plan.', {
      remedy: 'Pass on only flags such as -var, -var-file, -target and -lock-timeout.',
    });
  }
  const args = EngineArguments.forCommand('plan', words, settings.env)
    .without(...MODE_FLAGS)
    .plus('-refresh-only');
  const { outcome, runId } = await withJob(settings, { command: 'drift-check', args }, async (job) => {
    const result = await makePlan(job, args, { quiet: true });
    return result.ok
      ? { outcome: 'succeeded', exitCode: 0 }
      : { outcome: 'failed', exitCode: result.exitCode };
  });
  return outcome === 'succeeded' ? runId : undefined;
}
