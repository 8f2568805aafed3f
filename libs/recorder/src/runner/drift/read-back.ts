import { isObjectChange, PlannedRun, type PlanApproved } from '#recording';
import { actionsOf } from '#terraform';
import { ifReadable } from '../../tap/call.js';
import { ReadBack } from '../../tap/read-back.js';
import { EngineArguments } from '../engine/arguments.js';
import type { Job } from '../job.js';
import type { ReadyPlan } from '../make-plan.js';
import { notify } from '../settings.js';
import type { JobOutcome } from '../with-job.js';

/** Undefined when there is none: it is turned off, or the plan is encrypted, or there is nothing to change. */
export function readBackFor(
  { settings, recording, tap }: Job,
  { file, plan, isFresh }: ReadyPlan,
  args: EngineArguments,
  how: PlanApproved['how'],
): ReadBack | undefined {
  const changed = plan.changes
    .filter((change) => actionsOf(change).some(isObjectChange))
    .map(({ address }) => address);
  if (settings.readsBack === false || !tap || !file.contents || changed.length === 0) return undefined;
  const { contents } = file;
  const planned = ifReadable(() => new PlannedRun(contents));
  return (
    planned &&
    new ReadBack({
      plan: planned,
      changed,
      readsBefore: !isFresh || (how !== 'auto-approve' && how !== 'reviewed'),
      parallelism: args.parallelism,
      stop: settings.stop,
      clock: settings.clock,
      onReadBefore: (connection) => recording.note({ type: 'ObjectsRead', when: 'before', connection }),
    })
  );
}

/** The run ends first: the engine has unlocked the state, and the next apply must not find this one unfinished. */
export async function readBackAfter(
  { settings, recording }: Job,
  readBack: ReadBack,
  outcome: JobOutcome,
): Promise<void> {
  if (!readBack.hasWork || settings.stop.aborted || recording.halted.aborted) return;
  await recording.finish({ ...outcome, readsBack: true });
  const unread = await readBack.afterwards();
  recording.note({ type: 'ObjectsRead', when: 'after' });
  if (unread > 0)
    notify(
      settings,
      `${unread} of the objects could not be read back, so a side effect of this apply on them may show as drift.`,
    );
}
