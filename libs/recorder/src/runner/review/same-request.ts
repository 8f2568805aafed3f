import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { RunDetail } from '#contract';
import { readPlan, type Plan } from '#terraform';
import { EngineArguments } from '../engine/arguments.js';
import type { RunSettings } from '../settings.js';

/** What an approved plan was asked for, so that the next can be asked the same. */
export interface SameRequest {
  readonly args: EngineArguments;
  /** The plan, with only the variables that its command line gave and ours does not. */
  readonly typed?: Plan;
}

const namesOfVariables = (args: EngineArguments): string[] =>
  args.values('var').map((word) => word.split('=')[0] ?? '');

/**
 * Only the command line is repeated. What came from the checkout or the environment comes from this job's, so that a
 * change to it is found, and so that the planner's credentials are not used to apply.
 */
export async function sameRequest(
  { ledger, directory }: RunSettings,
  run: RunDetail,
  given: EngineArguments,
): Promise<SameRequest> {
  const { mode = 'normal', targets = [], excludes = [] } = run.plan ?? {};
  // The value of a -var is not recorded, and nor is a name that could not be told from it.
  const asked = EngineArguments.parse(
    run.jobs[0]?.args.filter((word) => /^-((var|var-file|replace|invoke)=|minimal-refresh)/.test(word)) ?? [],
  );
  const files = asked
    .values('var-file')
    .filter((path) => !/^\/(dev|proc)\//.test(path) && existsSync(resolve(directory, path)));
  const args = EngineArguments.parse([
    ...(mode === 'normal' ? [] : [`-${mode}`]),
    ...targets.map((address) => `-target=${address}`),
    ...excludes.map((address) => `-exclude=${address}`),
    ...asked.only('replace', 'invoke', 'minimal-refresh').words(),
    ...(given.values('var-file').length > 0 ? [] : files.map((path) => `-var-file=${path}`)),
    ...given.words(),
  ]);

  const [wanted, own] = [namesOfVariables(asked), namesOfVariables(given)];
  // A resume has every variable from the run that it finishes.
  const isRepeated = (name: string): boolean =>
    (wanted.includes(name) || Boolean(run.resumes)) && !own.includes(name);
  if (!run.resumes && !wanted.some(isRepeated)) return { args };
  const plan = readPlan(Buffer.from(await ledger.client.runs.artifact(run.id, 'plan-json')).toString());
  return { args, typed: { ...plan, variables: plan.variables.filter(({ name }) => isRepeated(name)) } };
}
