import { inScope } from '#core';
import { normalEmail } from '#features/access';
import type { StoredVerdict } from '#features/runs';
import type { Demands } from './protections.js';

/** Far above any number of approvals that can be demanded. */
const MAX_VERDICTS = 50;

/** What decides whose word on a plan counts. */
export interface Panel {
  readonly protections: readonly Demands[];
  readonly planner: string;
}

/** People do not agree with their identity provider on the case of an address. */
const isNamed = (globs: readonly string[], actor: string): boolean =>
  globs.some((glob) => inScope(normalEmail(glob), normalEmail(actor)));

const isPlanner = ({ planner }: Panel, actor: string): boolean => normalEmail(planner) === normalEmail(actor);

const isRequired = ({ protections }: Panel, actor: string): boolean =>
  protections.some(({ required }) => isNamed(required, actor));

const admits = ({ approvers }: Demands, actor: string): boolean =>
  approvers.length === 0 || isNamed(approvers, actor);

export function needsApproval(protections: readonly Demands[]): boolean {
  return protections.some(({ approvals, required }) => approvals + required.length > 0);
}

/** The approvals that stand. On a protected state the planner's is none, even if it was given before that. */
export function approvalsAmong(panel: Panel, verdicts: readonly StoredVerdict[]): StoredVerdict[] {
  const isOpen = panel.protections.length === 0;
  return verdicts.filter(({ actor, approves }) => approves && (isOpen || !isPlanner(panel, actor)));
}

/** What a plan lacks, in words. Even where no protection asks for it, a plan is approved only by someone. */
export function missingApprovals(panel: Panel, verdicts: readonly StoredVerdict[]): string[] {
  const actors = approvalsAmong(panel, verdicts).map(({ actor }) => actor);
  const missing = panel.protections.flatMap((protection) => {
    const { approvals, approvers, required } = protection;
    const given = actors.filter((actor) => admits(protection, actor) && !isRequired(panel, actor)).length;
    const lacking = approvals - given;
    const count = `${lacking}${given > 0 ? ' more' : ''} approval${lacking === 1 ? '' : 's'}`;
    return [
      ...(lacking > 0 ? [approvers.length > 0 ? `${count} from ${approvers.join(', ')}` : count] : []),
      ...required
        .filter((name) => !actors.some((actor) => isNamed([name], actor)))
        .map((name) => `the approval of ${name}`),
    ];
  });
  return missing.length === 0 && actors.length === 0 ? ['1 approval'] : [...new Set(missing)];
}

export interface Reviewer {
  readonly actor: string;
  /** Their role on the state lets them apply, or only plan. */
  readonly may: 'write' | 'plan' | 'read';
}

/** Why someone may not give a verdict, or undefined. */
export function refusalOf(
  panel: Panel,
  verdicts: readonly StoredVerdict[],
  { actor, may }: Reviewer,
  approves: boolean,
): string | undefined {
  const { protections } = panel;
  if (verdicts.filter((verdict) => verdict.actor !== actor).length >= MAX_VERDICTS)
    return `${MAX_VERDICTS} have already reviewed this plan.`;
  if (isPlanner(panel, actor) && may !== 'read') {
    if (!approves) return undefined;
    if (protections.length > 0) return 'On a protected state, the planner cannot approve their own plan.';
  }
  if (isRequired(panel, actor) && may !== 'read') return undefined;
  if (may !== 'write') return 'It takes the writer role on this state to review a plan.';
  const counting = protections.filter(({ approvals, approvers }) => approvals + approvers.length > 0);
  if (counting.length === 0 || counting.some((protection) => admits(protection, actor))) return undefined;
  const named = new Set(counting.flatMap(({ approvers }) => approvers));
  return `${actor} is not among the approvers of this state: ${[...named].join(', ')}.`;
}
