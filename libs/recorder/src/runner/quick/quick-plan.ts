import type { AppliedConfiguration } from '#contract';
import { hasCode, messageOf } from '#core';
import { configurationFingerprint } from '#recording';
import { BUILT_IN_PROVIDER, editedNodes, fingerprintsOf } from '#terraform';
import { ContentMatcher } from '../../tap/attribution/by-content.js';
import type { ManagedObject } from '../../tap/attribution/known-objects.js';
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
import { verifyPass, type EditsIn, type Verdict } from './verify-pass.js';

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

function editsSince({ recording }: Job, applied: Promise<AppliedConfiguration>): EditsIn {
  const fingerprint = configurationFingerprint(Buffer.from(recording.session.fingerprintKey, 'base64'));
  return async (configuration, { variables }) => {
    const { run, fingerprints } = await applied;
    if (run === undefined) return new Set();
    const before = new Map(fingerprints.map((one) => [one.node, one.fingerprint]));
    return editedNodes(before, fingerprintsOf(configuration, variables, fingerprint));
  };
}

/** Undefined if the ledger cannot say which objects it has reason to doubt. */
function seenOrNone(job: Job, seeing: Promise<Seen>): Promise<Seen | undefined> {
  return seeing.catch((error: unknown) => {
    const cause = hasCode(error, 'unknown_route') ? 'it is too old' : messageOf(error).replace(/\.$/, '');
    tellOfObstacle(job, `the server cannot say which have drifted: ${cause}`);
    return undefined;
  });
}

/** Whether nothing that is known before the plan speaks for reading an object. */
function isTrusted(object: ManagedObject, seen: Seen, seenSince: number | undefined): boolean {
  const { lastSeen = '', suspicion } = seen.get(object.address) ?? {};
  return (
    object.deposed === undefined &&
    !object.tainted &&
    !EXPIRING_TYPES.has(object.type) &&
    suspicion === undefined &&
    (seenSince === undefined || Date.parse(lastSeen) >= seenSince)
  );
}

/** Only the engine's own refresh reaches a provider that is not tapped. The built-in one has nothing to read. */
function isReadPastTap({ provider }: ManagedObject, { providers }: Job): boolean {
  return ![BUILT_IN_PROVIDER, ...providers.map(({ source }) => source)].some((source) =>
    provider.includes(`["${source}"]`),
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
  if (obstacle !== undefined) {
    tellOfObstacle(job, obstacle);
    return wholePlan(job, args, options);
  }
  const seeing = lastSeen(job);
  // Its failure matters only if there are objects.
  const [objects] = await Promise.all([storedObjects(job), seeing.catch(() => undefined)]);
  const seen = objects.length > 0 && (await seenOrNone(job, seeing));
  if (!seen) return wholePlan(job, args, options);

  const seenSince = maxAgeMs === undefined ? undefined : settings.clock().getTime() - maxAgeMs;
  const trusted = new Set(
    objects.filter((object) => isTrusted(object, seen, seenSince) && !isReadPastTap(object, job)),
  );
  const memory: ReadMemory = { needed: new Set(), answers: new Map() };
  const stop = AbortSignal.any([settings.stop, recording.halted]);
  // It is wanted only when the engine has planned.
  const applied = recording.asRun((client, timeout) =>
    client.recording.appliedConfiguration(recording.session.id, timeout),
  );
  const editedSince = applied.then(
    ({ run }) => run,
    () => undefined,
  );
  const editsIn = editsSince(job, applied);

  async function plan(terminal: HeldOutput, skips: boolean, isFirst: boolean): Promise<Judged> {
    const attribution = new ContentMatcher(objects);
    const maySkip = (call: Call): boolean => {
      const candidates = skips ? attribution.candidates(call) : [];
      return candidates.length > 0 && candidates.every((one) => trusted.has(one));
    };
    const engineReads = !isFirst || trusted.size < objects.length;
    const reads = new SkippedReads({ memory, maySkip, engineReads, parallelism: args.parallelism, stop });
    let verdict: Verdict = { obstacle: 'its reads could not be checked' };
    const pass = await runPass(job, engineReads ? args : args.plus('-refresh=false'), {
      ...options,
      terminal,
      interceptors: [reads.intercept, attribution.intercept],
      isRoutine: reads.isRoutine,
      onExit: async (file, shown) => void (verdict = await verifyPass(reads, file?.contents, shown, editsIn)),
    });
    return { pass, verdict };
  }

  let skips = true;
  for (let count = 1; ; count++) {
    const terminal = new HeldOutput(new BatchedOutput(settings.terminal), count === 1);
    // Neither the text nor the file of a plan that may rest on stale values is given out.
    const { pass, verdict }: Judged = await plan(terminal, skips, count === 1).catch((error: unknown) => {
      terminal.releaseErrors();
      throw error;
    });
    if (stop.aborted || pass.killed) {
      terminal.releaseErrors();
      return { ...pass, file: undefined, plan: undefined };
    }
    if ('unread' in verdict) {
      terminal.release(verdict.unread);
      return { ...pass, unread: verdict.unread, seen, editedSince: await editedSince };
    }

    recording.note({ type: 'PlanDiscarded' });
    if (terminal.hasOverflowed) notify(settings, 'The plan above is discarded.');
    skips = 'stale' in verdict && count < MAX_QUICK_PASSES;
    if ('obstacle' in verdict) tellOfObstacle(job, verdict.obstacle);
    else if (!skips)
      tellOfObstacle(job, `${MAX_QUICK_PASSES} passes each came upon more that differ from the state`);
    else
      notifyOfOutside(settings, `Planning again, because ${verdict.stale} may not be as the state has it.`);
  }
}
