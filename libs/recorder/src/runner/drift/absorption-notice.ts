import type { DriftFinding } from '#contract';
import { jsonEqual, messageOf } from '#core';
import { childAt, type Plan, type ResourceChange } from '#terraform';
import { Recording } from '../recording.js';
import { notify, printable, type RunExtension, type RunSettings } from '../settings.js';

const MAX_NAMED = 20;

/** The parts of a finding that the plan leaves as they were found. */
function keptOf({ address, kind, attributes }: DriftFinding, plan: Plan): string[] {
  const isHere = (change: ResourceChange): boolean =>
    (change.movedFrom ?? change.address) === address && !change.deposed;
  if (!plan.drift.some(isHere)) return [];
  const change = plan.changes.find(isHere);
  if (change && change.action !== 'no-op' && change.action !== 'update') return [];
  if (kind === 'deleted') return ['it is gone'];
  const names = attributes
    .filter((one) => one.kind === 'changed')
    .map(({ path }) => /^[\w-]*/.exec(path)?.[0] ?? '');
  return [...new Set(names)].filter(
    (name) => !change || jsonEqual(childAt(change.before, name), childAt(change.after, name)),
  );
}

/** Says, before the approval, which outside changes an apply would take into state. The engine's plan hides most of them. */
export function absorptionNotice(settings: RunSettings, recording: Recording): RunExtension {
  return {
    async checkPlan(plan) {
      try {
        const findings = plan.drift.length > 0 ? await recording.driftSeen() : [];
        const lines = findings
          .filter(({ real }) => real)
          .map((finding) => ({ finding, kept: keptOf(finding, plan) }))
          .filter(({ kept }) => kept.length > 0)
          .map(({ finding, kept }) => `  #${finding.id} ${printable(finding.address)}: ${kept.join(', ')}`);
        if (lines.length === 0) return;
        const more = lines.length > MAX_NAMED ? [`  and ${lines.length - MAX_NAMED} more`] : [];
        const heading = 'This apply takes outside changes into state, and does not put them back:';
        const remedy =
          'Unless the configuration has the same values, they stay open in "tfledger drift" until put back or accepted.';
        for (const line of [heading, ...lines.slice(0, MAX_NAMED), ...more, remedy]) notify(settings, line);
      } catch (error) {
        // A notice is no reason to stop a run.
        notify(
          settings,
          `The outside changes that this apply takes into state could not be listed. ${messageOf(error)}`,
        );
      }
    },
  };
}
