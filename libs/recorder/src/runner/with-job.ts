import { hostname } from 'node:os';
import { join } from 'node:path';
import type { RunSession } from '#contract';
import { hasCode, LedgerError, messageOf } from '#core';
import type { RunCommand, RunContext, RunFinished } from '#recording';
import { backendCredentials } from '#terraform';
import type { Rules } from '../rules/rules.js';
import type { Tap } from '../tap/proxy/tap.js';
import { checksExtension } from './checks-extension.js';
import { ownCredential } from './directory/backend.js';
import { encryptsState, usesEncryption } from './directory/encryption.js';
import { ephemeralInputs } from './directory/ephemeral-inputs.js';
import { NeedsInit, prepareDirectory } from './directory/init.js';
import { ciUrl } from './directory/job-context.js';
import { openTap } from './directory/open-tap.js';
import { withTools, type Tools } from './directory/with-tools.js';
import { checkWorkspaceName } from './directory/workspace-check.js';
import { doubtsExtension } from './doubts/doubts-extension.js';
import { absorptionNotice } from './drift/absorption-notice.js';
import type { EngineArguments } from './engine/arguments.js';
import { processTable } from './engine/engine-program.js';
import type { Job } from './job.js';
import { startRun } from './ledger.js';
import { COPY_ENCRYPTED, MirroredState } from './mirror/mirrored-state.js';
import { waitForOtherApplies } from './mirror/other-applies.js';
import { outageLimitMs } from './persistently.js';
import { quickRequest, type QuickRequest } from './quick/request.js';
import { Recording } from './recording.js';
import { clearanceExtension, isRefusalOfReview } from './review/clearance.js';
import { undoWarning } from './review/undo-warning.js';
import { loadRules, rulesExtension } from './rules/rules-extension.js';
import type { SavedPlan } from './saved-plan.js';
import { notify, type RunSettings } from './settings.js';
import { sourceContext } from './terragrunt/source-context.js';
import { TypedAnswers } from './typed-answers.js';
import { unwrittenSecretsWarning } from './unwritten-secrets.js';
import { tellOfLockHolder } from './workspaces/lock-holder.js';

export interface JobRequest {
  readonly command: RunCommand;
  readonly args: EngineArguments;
  /** The plan to apply, if it was made earlier. */
  readonly savedPlan?: SavedPlan | undefined;
  /** False for a command that must read every object, whatever tfledger.yaml says. */
  readonly mayBeQuick?: boolean | undefined;
  /** The run whose remaining changes this one finishes. */
  readonly resumes?: string | undefined;
  /** Variables that are given as on another run's command line, and are recorded as if they were on ours. */
  readonly repeatedVariables?: readonly string[] | undefined;
}

export type JobOutcome = Pick<RunFinished, 'outcome' | 'exitCode'>;

interface Setup extends Tools<RunSettings> {
  readonly request: JobRequest;
  readonly rules: Rules;
  readonly quick: QuickRequest | undefined;
}

const CANCELLED: JobOutcome = { outcome: 'cancelled', exitCode: 1 };

/**
 * Prepares the directory, starts a run, does the work and ends the run, whatever happens. If the engine
 * finds that the directory needs `init`, that is run, and the work is done once more in a new run.
 */
export async function withJob(
  settings: RunSettings,
  request: JobRequest,
  work: (job: Job) => Promise<JobOutcome>,
): Promise<JobOutcome & { readonly runId?: string }> {
  // A mistake in this setting must not wait until there is a run to leave unfinished.
  outageLimitMs(settings);
  const rules = await loadRules(settings);
  const quick = request.mayBeQuick ? quickRequest(settings, rules, request.args) : undefined;
  const attempt = (forceInit: boolean): ReturnType<typeof withJob> =>
    withTools(settings, async (tools) => {
      const setup = { ...tools, request, rules, quick };
      const initialised = await prepareDirectory({ ...setup, ...request }, forceInit);
      if (!settings.mirror && !settings.cloud) await checkWorkspaceName(setup, request.args);
      const result = await runJob(setup, work).catch((error: unknown) => {
        if (!(error instanceof NeedsInit || hasCode(error, 'provider_missing')) || initialised) throw error;
      });
      return result ?? (await attempt(true));
    });
  try {
    return await attempt(false);
  } catch (error) {
    if (settings.stop.aborted) return CANCELLED;
    throw error;
  }
}

/** The run starts from what the backend holds now. */
async function copiedState(setup: Setup): Promise<MirroredState | undefined> {
  const { settings, request } = setup;
  if (!settings.mirror) return undefined;
  const mirrored = new MirroredState({ ...setup, mirror: settings.mirror, args: request.args });
  if (request.command === 'apply' || request.command === 'destroy')
    await waitForOtherApplies(settings, request.args);
  await mirrored.copy({ stop: settings.stop });
  return mirrored;
}

async function startSession(
  setup: Setup,
  mirrored: MirroredState | undefined,
  source: Pick<RunContext, 'git' | 'terragrunt'>,
): Promise<RunSession> {
  const { settings, request, workingDirectory, engine, janitor } = setup;
  const { directory, env } = settings;
  return startRun(settings.ledger, {
    command: request.command === 'apply' && request.args.isOn('destroy') ? 'destroy' : request.command,
    context: {
      engine: { name: engine.name, version: engine.version },
      providers: workingDirectory.lockedProviders.map(({ source, version }) => ({ source, version })),
      tapped: settings.tapped,
      encryptsState: (engine.name === 'tofu' && encryptsState(workingDirectory, env)) || undefined,
      args: [
        ...request.args.recordable(),
        ...(request.repeatedVariables ?? []).map((name) => `-var=${name}`),
      ],
      ...source,
      ciUrl: ciUrl(env),
      host: hostname(),
      directory,
      mirror: mirrored && {
        location: mirrored.location,
        copies: mirrored.isCopied,
        marker: janitor.directory,
        processTable: await processTable(),
      },
    },
    planFileSha256: request.savedPlan?.sha256,
    resumes: request.resumes,
  });
}

function warnIfEncrypted(
  { settings, workingDirectory, engine }: Setup,
  session: RunSession,
  mirrored: MirroredState | undefined,
): void {
  if (mirrored && !mirrored.isCopied)
    notify(
      settings,
      `No version of this state is copied, since a copy would be decrypted. To allow that, set ${COPY_ENCRYPTED}=1.`,
    );
  else if (mirrored) return;
  if (session.recoverable && !(engine.name === 'tofu' && usesEncryption(workingDirectory, settings.env)))
    return;
  notify(
    settings,
    'OpenTofu encrypts this state, so the ledger cannot recover it if the run is killed. The run is recorded ' +
      "all the same, values included, under the ledger's keys and not OpenTofu's.",
  );
}

async function runJob(
  setup: Setup,
  work: (job: Job) => Promise<JobOutcome>,
): Promise<JobOutcome & { runId: string }> {
  const { workingDirectory, engine, janitor, quick } = setup;
  const mirrored = await copiedState(setup);
  const { command, savedPlan, resumes } = setup.request;
  const source = await sourceContext(setup.settings, resumes !== undefined);
  const recording = new Recording(setup.settings, await startSession(setup, mirrored, source));
  const atTheTap = setup.settings.tapped
    ? [
        rulesExtension(setup.rules, setup.settings, recording),
        unwrittenSecretsWarning(setup.settings, recording),
      ]
    : [];
  const settings = { ...setup.settings, extensions: [...(setup.settings.extensions ?? []), ...atTheTap] };
  let tap: Tap | undefined;
  let result: JobOutcome = { outcome: 'failed', exitCode: 1 };
  try {
    recording.withheld.add(await ephemeralInputs(settings, setup.request.args));
    if (settings.mirror) recording.withheld.add(backendCredentials(settings.mirror.backend, settings.env));
    recording.withheld.add(Object.values(mirrored?.backend.typedVariables ?? {}).map(String));
    warnIfEncrypted(setup, recording.session, mirrored);
    if (settings.tapped) tap = await openTap(settings, workingDirectory, janitor);
    const providers = tap?.providers ?? [];
    for (const extension of settings.extensions) extension.checkProviders?.(providers);

    const credential = mirrored ? undefined : ownCredential(workingDirectory.backend);
    const dataDirectory = credential && join(janitor.directory, 'data');
    if (credential && dataDirectory) workingDirectory.linkWithout(credential, dataDirectory);
    const typed = TypedAnswers.ifNeeded({
      settings,
      workingDirectory,
      engine,
      providers,
      withheld: recording.withheld,
      mayPlanAgain: quick !== undefined && tap !== undefined,
    });

    const job = {
      command,
      settings,
      engine,
      janitor,
      recording,
      tap,
      providers,
      dataDirectory,
      typed,
      quick,
      mirrored,
    };
    const applies = command === 'apply' || command === 'destroy';
    const proposes = applies || command === 'plan';
    if (proposes && source.git && !savedPlan && resumes === undefined)
      settings.extensions.push(undoWarning(job, source.terragrunt?.unit ?? settings.directory));
    // Before the doubts, which are marked as repeated only by an apply that may go on.
    if (applies) settings.extensions.push(clearanceExtension(job));
    settings.extensions.push(doubtsExtension(job, setup.request));
    if (applies) settings.extensions.push(absorptionNotice(settings, recording));
    if (proposes) settings.extensions.push(checksExtension(job));
    result = await work(job);
    if (settings.cloud && result.outcome === 'failed') await tellOfLockHolder(job);
    return { ...result, runId: recording.session.id };
  } catch (error) {
    const detail = error instanceof LedgerError ? error.remedy : undefined;
    if (!settings.stop.aborted) recording.diagnose({ severity: 'error', summary: messageOf(error), detail });
    if (isRefusalOfReview(error)) result = CANCELLED;
    throw error;
  } finally {
    await tap?.close();
    const stopped = settings.stop.aborted && result.outcome === 'failed';
    await recording.finish({
      exitCode: result.exitCode,
      outcome: stopped ? 'cancelled' : result.outcome,
    });
    if (!(await recording.close())) {
      const { id } = recording.session;
      const remedy = `When the ledger is back, run "tfledger recover ${id}" here, or elsewhere with --spool and that file.`;
      notify(settings, `The end of run ${id} is only in ${recording.spoolPath}. ${remedy}`);
    }
  }
}
