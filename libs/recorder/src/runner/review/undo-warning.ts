import type { UndoneRun } from '#contract';
import { hasCode, messageOf } from '#core';
import { changesObject } from '#recording';
import type { Plan } from '#terraform';
import { ancestryIn, type Ancestry } from '../directory/git-ancestry.js';
import type { Job } from '../job.js';
import { notifyOfOutside, type RunExtension } from '../settings.js';

function warningOf(
  { run, actor, time, commit, branch, count, addresses }: UndoneRun,
  ancestry?: Ancestry,
): string[] {
  const from = `commit ${commit.slice(0, 8)}${branch ? ` on ${branch}` : ''}`;
  const more = count > addresses.length ? [`and ${count - addresses.length} more`] : [];
  const [where, advice] =
    ancestry === 'lacks'
      ? ['which this checkout lacks', 'Merge or rebase onto that commit, unless you mean to undo it.']
      : ['which this checkout may lack', 'Git cannot tell: fetch the whole history, as with fetch-depth: 0.'];
  return [
    `This plan would undo what run ${run} of ${actor} applied at ${time.slice(0, 19)}Z from ${from}, ${where}.`,
    ...addresses,
    ...more,
    advice,
  ];
}

/** Warns of a plan from a checkout that is behind what was applied. The warning stays with the run, for its reviewers. */
export function undoWarning({ settings, recording }: Job, checkout: string): RunExtension {
  const { id } = recording.session;
  async function warningsOf(plan: Plan): Promise<string[][]> {
    if (!plan.changes.some(changesObject)) return [];
    const earlier = await recording.asRun(({ review }) => review.earlierCommits(id).all());
    const ancestry = await ancestryIn(
      checkout,
      settings.env,
      earlier.map(({ commit }) => commit),
    );
    const lacked = [...ancestry].filter(([, found]) => found !== 'has').map(([commit]) => commit);
    const undone =
      lacked.length > 0 ? await recording.asRun(({ review }) => review.undone(id, lacked).all()) : [];
    return undone.map((run) => warningOf(run, ancestry.get(run.commit)));
  }
  return {
    async checkPlan(plan) {
      const warnings = await warningsOf(plan).catch((error: unknown) =>
        hasCode(error, 'unknown_route') || settings.stop.aborted
          ? []
          : [[`It is not known whether this plan undoes another commit's changes.`, messageOf(error)]],
      );
      for (const [summary = '', ...details] of warnings) {
        recording.diagnose({ severity: 'warning', summary, detail: details.join('\n') });
        notifyOfOutside(settings, `Warning: ${summary}`);
        for (const line of details) notifyOfOutside(settings, `  ${line}`);
      }
    },
  };
}
