import { hasCode, LedgerError } from '#core';
import { ephemeralResources } from '#terraform';
import { configurationFiles, readEach } from './directory/files.js';
import { WorkingDirectory } from './directory/working-directory.js';
import { EngineArguments } from './engine/arguments.js';
import type { Job } from './job.js';
import { makePlan } from './make-plan.js';
import { notify, type LedgerAddress, type RunSettings } from './settings.js';
import { withJob } from './with-job.js';

const MODE_FLAGS = [
  'destroy',
  'refresh',
  'refresh-only',
  'minimal-refresh',
  'replace',
  'out',
  'json',
  'detailed-exitcode',
];

/** OpenTofu fails a refresh-only plan that has an ephemeral resource. A normal plan refreshes just the same. */
function failsRefreshOnly({ engine, settings }: Job): boolean {
  const directory = new WorkingDirectory(settings.directory, settings.env);
  return (
    engine.name === 'tofu' &&
    directory.modules.some(
      (module) => readEach(configurationFiles(module.directory), ephemeralResources).length > 0,
    )
  );
}

/** Whether the state was written since an open finding was made. Only a normal plan shows if the configuration took its value. */
async function mayBeConfigured({ client, state }: LedgerAddress): Promise<boolean> {
  try {
    const [{ updatedAt = '' }, findings] = await Promise.all([
      client.states.get(state),
      client.drift.list(state).all(),
    ]);
    return findings.some(
      ({ real, firstSeen, absorbedIn }) => real && (absorbedIn !== undefined || firstSeen < updatedAt),
    );
  } catch (error) {
    if (hasCode(error, 'unknown_state')) return false;
    throw error;
  }
}

/** Records a plan, which writes no state. Resolves with the run, or undefined if the plan failed. */
export async function checkDrift(
  settings: RunSettings,
  words: readonly string[],
): Promise<string | undefined> {
  const own = EngineArguments.parse(words);
  if (own.operands.length > 0 || own.only(...MODE_FLAGS).words().length > 0) {
    throw new LedgerError('invalid', 'bad_arguments', 'A drift check chooses its own kind of plan.', {
      remedy: 'Pass on only flags such as -var, -var-file, -target and -lock-timeout.',
    });
  }
  const args = EngineArguments.forCommand('plan', words, settings.env).without(...MODE_FLAGS);
  const check = async (asked: EngineArguments): Promise<string | undefined> => {
    const { outcome, runId } = await withJob(
      settings,
      { command: 'drift-check', args: asked },
      async (job) => {
        const result = await makePlan(job, failsRefreshOnly(job) ? args : asked, { quiet: true });
        return result.ok
          ? { outcome: 'succeeded', exitCode: 0 }
          : { outcome: 'failed', exitCode: result.exitCode };
      },
    );
    return outcome === 'succeeded' ? runId : undefined;
  };
  if (settings.tapped && (await mayBeConfigured(settings.ledger))) {
    const run = await check(args);
    if (run !== undefined || settings.stop.aborted) return run;
    notify(
      settings,
      'The plan failed, so the check only refreshes. It cannot tell whether the configuration took a change.',
    );
  }
  return check(args.plus('-refresh-only'));
}
