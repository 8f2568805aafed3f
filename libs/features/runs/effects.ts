import type { RunEffects, RunPlan, RunSummary } from '#contract';
import type { ChangeCounts } from '#recording';
import { isChange, objectName, type Plan } from '#terraform';

const MAX_LISTED = 500;

export type CountedEffects = Omit<RunEffects, 'text'>;

export const NO_PLAN: CountedEffects = {
  plan: 'none',
  targeted: false,
  objects: {},
  outputs: 0,
  actions: 0,
  drift: 0,
};

function countObjects({ changes, drift }: Plan): ChangeCounts {
  const kinds = [
    ...changes.filter(isChange).map(({ action }) => action.slice(0, 40)),
    ...changes.filter(({ importing }) => importing).map(() => 'import'),
  ];
  const counts = new Map<string, number>();
  for (const kind of kinds) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  // A refresh-only plan lists its moves as drift.
  const moved = new Set([...changes, ...drift].filter(({ movedFrom }) => movedFrom).map(objectName));
  if (moved.size > 0) counts.set('move', moved.size);
  return Object.fromEntries(counts);
}

/** Without a `plan`, the engine ended before it saved one. */
export function countEffects(plan: Plan | undefined, targeted: boolean): CountedEffects {
  if (!plan) return { ...NO_PLAN, plan: 'failed', targeted };
  return {
    plan: plan.errored ? 'failed' : 'complete',
    targeted,
    objects: countObjects(plan),
    outputs: plan.outputs.filter(isChange).length,
    actions: plan.actions.length,
    drift: plan.drift.filter(isChange).length,
  };
}

/** What the plan does besides changing objects. It holds names, and no value. */
export function listEffects(plan: Plan | undefined): Pick<RunPlan, 'outputs' | 'actions' | 'drift'> {
  const { outputs = [], actions = [], drift = [] } = plan ?? {};
  return {
    outputs: outputs
      .filter(isChange)
      .slice(0, MAX_LISTED)
      .map(({ name, action }) => ({ name, action })),
    actions: actions.slice(0, MAX_LISTED).map(({ address, triggeredBy }) => ({ address, triggeredBy })),
    drift: drift
      .filter(isChange)
      .slice(0, MAX_LISTED)
      .map(({ address, deposed, action }) => ({ address, deposed, action })),
  };
}

function counted(count: number, one: string, many = `${one}s`): string[] {
  return count === 0 ? [] : [`${count} ${count === 1 ? one : many}`];
}

/** The one place that may say "no changes" of a run. */
export function effectsInWords(
  { plan, targeted, objects, outputs, actions, drift, findings = 0, unread = 0 }: CountedEffects,
  { status, command, versions }: Pick<RunSummary, 'status' | 'command' | 'versions'>,
): string {
  if (plan === 'none') return status === 'running' ? 'no plan yet' : 'no plan';
  if (plan === 'failed') return status === 'cancelled' ? 'plan stopped' : 'plan failed';
  const proposed = [
    ...Object.entries(objects).map(([action, count]) => `${count} ${action}`),
    ...counted(outputs, 'output change'),
    ...counted(actions, 'action'),
  ];
  const parts = [
    // A drift check may be a normal plan, but proposes nothing. Its findings may already be in state.
    ...(command === 'drift-check' ? counted(findings, 'real finding') : proposed),
    ...(versions.length > 0
      ? counted(drift, 'refreshed into state', 'refreshed into state')
      : counted(drift, 'differs from state', 'differ from state')),
  ];
  const nothing = command === 'drift-check' ? 'no differences' : 'no changes';
  const found = parts.join(', ') || (targeted ? `${nothing} in its targets` : nothing);
  return [found, ...counted(unread, 'not read', 'not read')].join(', ');
}
