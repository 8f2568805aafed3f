import { seenByTap } from '#recording';
import { BUILT_IN_PROVIDER } from '#terraform';
import type { RunView } from './run-view.js';

/** What `tfledger replay` would refuse an apply for. Nothing, for a run that has not applied or has not stopped. */
export function replayObstacle({ run: { head }, plan, records, isLive }: RunView): string | undefined {
  if (!head.base || !plan || isLive) return undefined;
  if (!head.artifacts['plan-file'])
    return 'OpenTofu encrypted its plan or its state, so no plan file is kept';
  const wasSeen = seenByTap(records, head.job.tapped, (provider) => provider);
  const unseen = plan.changes.find(({ provider }) => provider !== BUILT_IN_PROVIDER && !wasSeen(provider));
  if (unseen) {
    return head.job.tapped
      ? `its apply's calls to ${unseen.provider} were not recorded`
      : 'it ran with --no-tap, which records no provider calls';
  }
  const read = plan.changes.find(
    ({ type, action }) => type === 'terraform_remote_state' && action === 'read',
  );
  return read && `its apply reads ${read.address}, which the engine would fetch from a real backend`;
}
