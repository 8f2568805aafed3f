import type { AppliedConfiguration } from '#contract';
import { hasCode, messageOf } from '#core';
import { configurationFingerprint } from '#recording';
import { editedNodes, fingerprintsOf } from '#terraform';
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
import { verifyPass, type Verdict, type Verifying } from './verify-pass.js';

/** Each pass reads more than the last, but a long chain of drift could take one for each link. */
const MAX_QUICK_PASSES = 3;
/** It is their read that looks at the clock, and it calls no API. */
const EXPIRING_TYPES = new Set(['time_rotating', 'tls_self_signed_cert', 'tls_locally_signed_cert']);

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

interface Known {
  readonly seen: Seen;
  readonly applied: AppliedConfiguration;
}

/** Undefined if the ledger cannot say which objects it has reason to doubt. */
async function knownToLedger(job: Job): Promise<Known | undefined> {
  const { id } = job.recording.session;
  try {
    const [seen, applied] = await Promise.all([
      lastSeen(job),
      job.recording.asRun(({ recording }, timeout) => recording.appliedConfiguration(id, timeout)),
    ]);
    return { seen, applied };
  } catch (error) {
    const cause = hasCode(error, 'unknown_route') ? 'it is too old' : messageOf(error).replace(/\.$/, '');
    tellOfObstacle(job, `the server cannot say what has drifted or was edited: ${cause}`);
    return undefined;
  }
}

function editsSince({ recording }: Job, knowing: Promise<Known | undefined>): Verifying['editsIn'] {
  const fingerprint = configurationFingerprint(Buffer.from(recording.session.fingerprintKey, 'base64'));
  return async (configuration, { variables }) => {
    const { run, fingerprints = [] } = (await knowing)?.applied ?? {};
    if (run === undefined) return new Set();
    const before = new Map(fingerprints.map((one) => [one.node, one.fingerprint]));
    return editedNodes(before, fingerprintsOf(configuration, variables, fingerprint));
  };
}

/** Whether nothing that is known before the plan speaks for reading an object. */
function isTrusted(object: StoredObject, call: Call, seen: Seen, seenSince: number | undefined): boolean {
  const { lastSeen = '', suspicion } = seen.get(object.address) ?? {};
  return (
    object.deposed === undefined &&
    !object.tainted &&
    !EXPIRING_TYPES.has(object.type) &&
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
  const knowing = knownToLedger(job);
  const seenSince = maxAgeMs === undefined ? undefined : settings.clock().getTime() - maxAgeMs;
  const memory: ReadMemory = { needed: new Set(), answers: new Map() };
  const stop = AbortSignal.any([settings.stop, recording.halted]);
  const verifying = { parallelism: args.parallelism, stop, editsIn: editsSince(job, knowing) };

  async function plan(terminal: HeldOutput, skips: boolean): Promise<Judged> {
    const attribution = new ContentMatcher(objects);
    const reads = new SkippedReads(memory, async (call) => {
      const [candidates, seen] = [attribution.candidates(call), skips && (await knowing)?.seen];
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
        void (verdict = await verifyPass(reads, file?.contents, shown, verifying)),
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
    if (stop.aborted || pass.killed) {
      terminal.releaseErrors();
      return { ...pass, file: undefined, plan: undefined };
    }
    if ('unread' in verdict) {
      terminal.release(verdict.unread);
      const { seen, applied } = (await knowing) ?? {};
      return { ...pass, unread: verdict.unread, seen, editedSince: applied?.run };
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
