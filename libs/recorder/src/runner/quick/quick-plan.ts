import { hasCode, messageOf } from '#core';
import { ContentMatcher } from '../../tap/attribution/by-content.js';
import type { StoredObject } from '../../tap/attribution/known-objects.js';
import type { Call } from '../../tap/call.js';
import { SkippedReads, type ReadMemory } from '../../tap/skipped-reads.js';
import { usesEncryption } from '../directory/encryption.js';
import { WorkingDirectory } from '../directory/working-directory.js';
import type { EngineArguments } from '../engine/arguments.js';
import { BatchedOutput } from '../engine/batched-output.js';
import type { Job } from '../job.js';
import { runPass, storedObjects, wholePlan, type Pass, type PlanOptions } from '../plan-pass.js';
import { notify, notifyOfOutside } from '../settings.js';
import { HeldOutput } from './held-output.js';
import { lastSeen, type PartialPass, type Seen } from './partial-refresh.js';
import type { QuickRequest } from './request.js';
import { verifyPass, type Verdict } from './verify-pass.js';

/** Each pass reads more than the last, but a long chain of drift could take one for each link. */
const MAX_QUICK_PASSES = 3;

interface Judged {
  readonly pass: Pass;
  readonly verdict: Verdict;
}

function obstacleBefore({ settings, engine }: Job, args: EngineArguments): string | undefined {
  if (!settings.tapped) return 'only the tap can skip a read, and --no-tap turns it off';
  if (args.isOn('destroy')) return 'it destroys them all';
  if (args.values('generate-config-out').length > 0) return 'the engine can generate configuration only once';
  const directory = new WorkingDirectory(settings.directory, settings.env);
  if (engine.name === 'tofu' && usesEncryption(directory, settings.env))
    return "OpenTofu's encryption hides what depends on what";
  return undefined;
}

function tellOfObstacle({ settings }: Job, obstacle: string): void {
  notifyOfOutside(settings, `This plan reads every object, because ${obstacle}.`);
}

/** Undefined if the ledger cannot say which objects it has reason to doubt. */
async function seenOrNone(job: Job): Promise<Seen | undefined> {
  try {
    return await lastSeen(job);
  } catch (error) {
    const cause = hasCode(error, 'unknown_route') ? 'it is too old' : messageOf(error).replace(/\.$/, '');
    tellOfObstacle(job, `the server cannot say which have drifted: ${cause}`);
    return undefined;
  }
}

/** Whether nothing that is known before the plan speaks for reading an object. */
function isTrusted(object: StoredObject, call: Call, seen: Seen, seenSince: number | undefined): boolean {
  const { lastSeen = '', suspicion } = seen.get(object.address) ?? {};
  return (
    object.deposed === undefined &&
    !object.tainted &&
    object.schemaVersion === call.schema?.version &&
    suspicion === undefined &&
    (seenSince === undefined || Date.parse(lastSeen) >= seenSince)
  );
}

/** Plans until the plan rests only on objects that were read. The user sees only the last pass. */
export async function quickPlan(
  job: Job,
  { maxAgeMs }: QuickRequest,
  args: EngineArguments,
  options: PlanOptions,
): Promise<PartialPass> {
  const { settings, recording } = job;
  const obstacle = obstacleBefore(job, args);
  if (obstacle !== undefined) tellOfObstacle(job, obstacle);
  const objects = obstacle === undefined ? await storedObjects(job) : [];
  if (objects.length === 0) return wholePlan(job, args, options);

  // The engine takes a while to come to its first read.
  const seeing = seenOrNone(job);
  const seenSince = maxAgeMs === undefined ? undefined : settings.clock().getTime() - maxAgeMs;
  const memory: ReadMemory = { needed: new Set(), answers: new Map() };
  const limits = { parallelism: args.parallelism, stop: AbortSignal.any([settings.stop, recording.halted]) };

  async function plan(terminal: HeldOutput, skips: boolean): Promise<Judged> {
    const attribution = new ContentMatcher(objects);
    const reads = new SkippedReads(memory, async (call) => {
      const [candidates, seen] = [attribution.candidates(call), skips && (await seeing)];
      return (
        !!seen && candidates.length > 0 && candidates.every((one) => isTrusted(one, call, seen, seenSince))
      );
    });
    let verdict: Verdict = { unread: new Set() };
    const pass = await runPass(job, args, {
      ...options,
      terminal,
      interceptors: [attribution.intercept, reads.intercept],
      afterwards: async (file, shown) =>
        void (verdict = await verifyPass(reads, file?.contents, shown, limits)),
    });
    return { pass, verdict };
  }

  let skips = true;
  for (let count = 1; ; count++) {
    const terminal = new HeldOutput(new BatchedOutput(settings.terminal), count === 1);
    // Neither the text nor the file of a plan that may rest on stale values is given out.
    const { pass, verdict }: Judged = await plan(terminal, skips).catch((error: unknown) => {
      terminal.releaseErrors();
      throw error;
    });
    if (limits.stop.aborted || pass.killed) {
      terminal.releaseErrors();
      return { ...pass, file: undefined, plan: undefined };
    }
    if ('unread' in verdict) {
      terminal.release(verdict.unread);
      return { ...pass, unread: verdict.unread, seen: await seeing };
    }

    recording.note({ type: 'PlanDiscarded' });
    if (terminal.hasOverflowed) notify(settings, 'The plan above is discarded.');
    skips = 'stale' in verdict && count < MAX_QUICK_PASSES;
    if ('obstacle' in verdict) tellOfObstacle(job, verdict.obstacle);
    else if (!skips)
      tellOfObstacle(job, `${MAX_QUICK_PASSES} passes each came upon more that differ from the state`);
    else
      notifyOfOutside(
        settings,
        `Planning again, because a read of ${verdict.stale} did not confirm the state.`,
      );
  }
}
