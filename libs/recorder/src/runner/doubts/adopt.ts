import type { DoubtEvidence } from '#contract';
import { didYouMean, LedgerError } from '#core';
import { readPlan } from '#terraform';
import { withPlanVariables } from '../directory/plan-variables.js';
import { EngineArguments } from '../engine/arguments.js';
import type { Job } from '../job.js';
import type { RunSettings } from '../settings.js';
import { withJob } from '../with-job.js';
import type { Finding } from './findings.js';
import { lookUp } from './look-up.js';

const VARIABLE_FLAGS = ['var', 'var-file'];
/** Scripts give the same flags to every command. These are accepted and ignored. */
const IGNORED_FLAGS = [
  'no-color',
  'input',
  'lock',
  'lock-timeout',
  'parallelism',
  'compact-warnings',
  'auto-approve',
  'json',
];

function named(open: readonly DoubtEvidence[], name: string): DoubtEvidence[] {
  const found = open.filter(({ id, address }) => id === name || address === name);
  if (found.length > 0) return found;
  throw new LedgerError('not-found', 'unknown_doubt', `No open doubt has the address or id ${name}.`, {
    remedy: didYouMean(
      name,
      open.map(({ id, address }) => address ?? id),
      'List them with: tfledger doubts',
    ),
  });
}

/** With the run's own variables the providers reach the account that its creates went to. The user's flags and TF_VAR_ win. */
async function variablesOf(job: Job, run: string, given: EngineArguments): Promise<EngineArguments> {
  const { ledger, env } = job.settings;
  const plan = readPlan(Buffer.from(await ledger.client.runs.artifact(run, 'plan-json')).toString());
  const variables = plan.variables.filter(({ name }) => env[`TF_VAR_${name}`] === undefined);
  return withPlanVariables(job, { ...plan, variables }, given);
}

/**
 * Looks for the objects of the doubts that `words` name, or of all, in a run of its own that changes nothing.
 * Undefined if it was stopped.
 */
export async function findObjects(
  settings: RunSettings,
  words: readonly string[],
): Promise<Finding[] | undefined> {
  const given = EngineArguments.parse(words);
  const [other] = given.without(...VARIABLE_FLAGS, ...IGNORED_FLAGS).recordable();
  if (other !== undefined) {
    throw new LedgerError('invalid', 'bad_arguments', `doubts adopt does not take ${other.split('=')[0]}.`, {
      remedy: "Give a doubt's address or id, -var, -var-file and -chdir.",
    });
  }
  const open = await settings.ledger.client.doubts.evidence(settings.ledger.state).all();
  const wanted =
    given.operands.length > 0 ? [...new Set(given.operands.flatMap((name) => named(open, name)))] : open;
  if (wanted.length === 0) return [];

  const args = EngineArguments.forCommand('plan', words, settings.env).only(...VARIABLE_FLAGS);
  let findings: Finding[] | undefined;
  await withJob(settings, { command: 'adopt', args }, async (job) => {
    const found: Finding[] = [];
    for (const run of new Set(wanted.map((doubt) => doubt.run))) {
      const variables = await variablesOf(job, run, args);
      found.push(
        ...(await lookUp(job, { open, wanted: wanted.filter((doubt) => doubt.run === run), variables })),
      );
    }
    findings = found;
    return { outcome: 'succeeded', exitCode: 0 };
  });
  return findings;
}
