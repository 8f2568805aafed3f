import { LedgerError } from '#core';
import { objectName, OrphanFinder, type Orphan, type Plan } from '#terraform';
import { applyPlan } from './apply-plan.js';
import { askForApproval } from './approval.js';
import { EngineArguments } from './engine/arguments.js';
import { makePlan } from './make-plan.js';
import { mayApplyUnapproved } from './review/clearance.js';
import type { RunSettings } from './settings.js';
import { withJob } from './with-job.js';

const MAX_NAMED_CHANGES = 20;
/** These would change what the plan covers, or what kind of plan it is. */
const SCOPE_FLAGS = [
  'target',
  'target-file',
  'exclude',
  'exclude-file',
  'replace',
  'destroy',
  'refresh-only',
  'out',
];

/** How a plan differs from removing exactly these orphans. Reading a data source changes nothing. */
function deviations(plan: Plan, orphans: readonly Orphan[]): string[] {
  const finder = new OrphanFinder(plan);
  const wanted = new Set(orphans.map(({ address }) => address));
  const vanished = new Set(
    plan.drift.filter(({ action }) => action === 'delete').map(({ address }) => address),
  );
  const kept = [...wanted].filter(
    (address) => !finder.find(address) && !(vanished.has(address) && !finder.hasPlanned(address)),
  );
  const others = plan.changes.filter(
    ({ address, movedFrom, mode, action, importing }) =>
      mode === 'managed' &&
      !wanted.has(movedFrom ?? address) &&
      (action !== 'no-op' || movedFrom || importing),
  );
  return [
    ...kept.map((address) => `keep ${address}`),
    ...others.map(
      (change) => `${change.action === 'no-op' ? 'move or import' : change.action} ${objectName(change)}`,
    ),
  ];
}

function requireOnlyRemovals(plan: Plan, orphans: readonly Orphan[]): void {
  const found = deviations(plan, orphans);
  if (found.length === 0) return;
  const more = found.length > MAX_NAMED_CHANGES ? [`and ${found.length - MAX_NAMED_CHANGES} more`] : [];
  const listed = [...found.slice(0, MAX_NAMED_CHANGES), ...more].join('; ');
  throw new LedgerError(
    'conflict',
    'plan_does_more',
    `Nothing was applied, because the plan would ${listed}.`,
    {
      remedy:
        'If the plan had -var or -var-file, give them again after --. Otherwise run "tfledger plan" to refresh the list of orphans, select more of them, or use "tfledger apply".',
    },
  );
}

/** Destroys managed orphans in a recorded apply, unless its plan does anything else. Resolves with the exit code. */
export async function destroyOrphans(
  settings: RunSettings,
  orphans: readonly Orphan[],
  words: readonly string[],
): Promise<number> {
  const given = EngineArguments.forCommand('apply', words, settings.env);
  if (given.operands.length > 0 || given.only(...SCOPE_FLAGS).words().length > 0) {
    throw new LedgerError(
      'invalid',
      'bad_arguments',
      "The engine's arguments may not choose what to apply.",
      {
        remedy: 'Select orphans with --target, and pass on only flags such as -var and -var-file.',
      },
    );
  }
  const targets = orphans.flatMap(({ address, movedTo }) => (movedTo ? [address, movedTo] : [address]));
  const args = given.plus(...targets.map((address) => `-target=${address}`));
  const { exitCode } = await withJob(settings, { command: 'apply', args }, async (job) => {
    const result = await makePlan(job, args.without('auto-approve'));
    if (!result.ok) return { outcome: 'failed', exitCode: result.exitCode };
    requireOnlyRemovals(result.plan, orphans);
    await mayApplyUnapproved(job, true);
    const how = args.isOn('auto-approve') ? 'auto-approve' : 'prompt';
    if (how === 'prompt' && !(await askForApproval(job, args))) return { outcome: 'cancelled', exitCode: 1 };
    return applyPlan(job, result, args, how);
  });
  return exitCode;
}
