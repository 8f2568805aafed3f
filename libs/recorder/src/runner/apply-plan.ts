import { hasCode, messageOf, stringifyJson } from '#core';
import type { Environment } from '#local';
import { isObjectChange, type PlanApproved } from '#recording';
import { actionsOf, Configuration, parseAddress, resourceTypeOf, type Plan } from '#terraform';
import { ApplyAttribution } from '../tap/attribution/apply-attribution.js';
import { refuseNestedEngines } from '../tap/nested-engine.js';
import type { Interception } from '../tap/proxy/connection.js';
import { Progress, refuseChangesAfter, stopWhenIdle } from './apply-progress.js';
import { readBackAfter, readBackFor } from './drift/read-back.js';
import type { ApplyOutput, ApplyOutputSettings } from './engine/apply-output.js';
import type { EngineArguments } from './engine/arguments.js';
import { BatchedOutput } from './engine/batched-output.js';
import type { Engine, EngineExit } from './engine/engine.js';
import { PrintedApply } from './engine/printed-apply.js';
import { PrintedDiagnostics } from './engine/printed-diagnostics.js';
import { StreamedApply } from './engine/streamed-apply.js';
import { recordedChain, runEngine, type Job } from './job.js';
import type { ReadyPlan } from './make-plan.js';
import { OwnLock } from './mirror/own-lock.js';
import type { SavedPlan } from './saved-plan.js';
import { notify } from './settings.js';
import type { JobOutcome } from './with-job.js';

export type Approval = PlanApproved['how'];

/** These apply only to planning. Every other flag is passed to the apply as well. */
const PLANNING_FLAGS =
  'destroy refresh refresh-only minimal-refresh replace invoke target target-file exclude exclude-file'.split(
    ' ',
  );

/** Every resource, data source and ephemeral type whose schema the engine needs for this plan. */
function typesIn({ resources, changes, prior }: Plan, file: SavedPlan): string[] {
  // Terraform's JSON leaves out ephemeral blocks.
  const inSource =
    file.contents && file.mayUseEphemeralValues
      ? new Configuration(file.contents.modules).resources.values()
      : [];
  return [
    ...[...resources, ...inSource].map(({ address }) => resourceTypeOf(address)),
    ...changes.map(({ type }) => type),
    ...prior.map(({ address }) => parseAddress(address).type),
  ];
}

/** From this version OpenTofu's `-concise` leaves out an apply's progress, unless that is JSON. */
function hidesProgress(engine: Engine, args: EngineArguments): boolean {
  return engine.name === 'tofu' && engine.isAtLeast(1, 10) && args.isOn('concise');
}

/** Older engines refuse variables beside a plan. Later ones need the ephemeral ones, and compare the rest. */
function takesVariables(engine: Engine): boolean {
  return engine.isAtLeast(1, engine.name === 'tofu' ? 11 : 10);
}

function flagsFor({ engine }: Job, args: EngineArguments, how: Approval): string[] {
  const unwanted = [
    ...(hidesProgress(engine, args) ? ['concise'] : []),
    ...(how === 'saved-plan' ? [] : PLANNING_FLAGS),
    ...(how === 'saved-plan' || takesVariables(engine) ? [] : ['var', 'var-file']),
  ];
  return args.without(...unwanted).words();
}

/** An older OpenTofu takes the variables that decrypt its plan only from the environment. */
function decryptingVariables({ engine }: Job, { file, plan }: ReadyPlan): Environment {
  const variables = file.contents || takesVariables(engine) ? [] : plan.variables;
  return Object.fromEntries(
    variables.map(({ name, value }) => [
      `TF_VAR_${name}`,
      typeof value === 'string' ? value : stringifyJson(value),
    ]),
  );
}

function outputFor(
  { engine }: Job,
  plan: Plan,
  args: EngineArguments,
  settings: ApplyOutputSettings,
): ApplyOutput {
  if (args.isOn('json')) return new StreamedApply(settings);
  const steps = plan.changes.flatMap(actionsOf).filter(isObjectChange).length;
  const addresses = new Set(plan.changes.map(({ address }) => address));
  return new PrintedApply({ ...settings, addresses, steps, hidesProgress: hidesProgress(engine, args) });
}

/** The server tells the run's write from another's by the records, so those go first. */
async function copyAfter({ mirrored, recording, settings }: Job, hasSucceeded: boolean): Promise<void> {
  if (!mirrored) return;
  try {
    await recording.flush();
    if (recording.halted.aborted && hasCode(recording.halted.reason, 'recording_failed')) return;
    const { id } = recording.session;
    await mirrored.copy({ applied: id, succeeded: hasSucceeded });
    if (!hasSucceeded || !mirrored.isCopied) return;
    const { changes } = await settings.ledger.client.runs.previewRecovery(id);
    if (changes.length > 0)
      notify(
        settings,
        `Warning: the engine succeeded, but ${mirrored.location} lacks some of its results. Run "tfledger recover".`,
      );
  } catch (error) {
    notify(
      settings,
      `What the apply saved is not known. ${messageOf(error)} The next run in this directory, or "tfledger recover", looks again.`,
    );
  }
}

/** Records the approval and applies the plan. `args` are the command's; those that an apply takes are passed on. */
export async function applyPlan(
  job: Job,
  ready: ReadyPlan,
  args: EngineArguments,
  how: Approval,
): Promise<JobOutcome> {
  const { settings, recording, engine } = job;
  for (const extension of settings.extensions ?? []) {
    if ((await extension.beforeApply?.(how)) === false) return { outcome: 'cancelled', exitCode: 1 };
  }
  const { file, plan } = ready;
  const terminal = new BatchedOutput(settings.terminal);
  const attribution = new ApplyAttribution(file.expectedChanges(plan), { linesMayLag: engine.isWrapped });
  const progress = new Progress(job, attribution, plan);
  const readBack = readBackFor(job, ready, args, how);
  const printed = new PrintedDiagnostics();
  const ownLock = new OwnLock(job, args);
  const output = outputFor(job, plan, args, {
    terminal,
    onReport: (report) => {
      if (isObjectChange(report.action)) readBack?.announce(report.address);
      progress.follow(report);
      ownLock.follow(report);
    },
    onDiagnostic: (diagnostic) => recording.diagnose(diagnostic),
    destroying: job.command === 'destroy',
    plan: ready.output,
    printed,
  });

  const recorder = recording.recorder({
    replay: { types: typesIn(plan, file), keepsFunctionCalls: !file.mayUseEphemeralValues },
  });
  const idle = stopWhenIdle(recording.halted);
  const guards = engine.isAtLeast(1, 6) ? [refuseNestedEngines(progress.isProvisioning)] : [];
  const interception = await recordedChain(job, 'apply', recorder, [
    ownLock.intercept,
    ...guards,
    printed.intercept,
    ...file.schemaTrimming,
    attribution.intercept,
    ...(readBack ? [readBack.intercept] : []),
    idle.intercept,
    ...(engine.isWrapped ? [refuseChangesAfter(settings.stop)] : []),
  ]);
  const command = ['apply', ...flagsFor(job, args, how), file.copyFor(job, job.typed?.providerArguments)];

  recording.note({ type: 'PlanApproved', how });
  await recording.confirm({ type: 'ApplyStarted' });
  await job.mirrored?.requireNotMigrated();
  const onError = (line: string): void => {
    printed.addLine(line);
    terminal.err(`${line}\n`);
  };
  const stop = AbortSignal.any([settings.stop, idle.stop]);
  const env = decryptingVariables(job, ready);
  let outcome: JobOutcome | undefined;
  const conclude = async (exit: EngineExit): Promise<JobOutcome> => {
    output.end();
    await ownLock.end();
    terminal.flush();
    for (const diagnostic of printed.diagnostics) recording.diagnose(diagnostic);
    // A run that succeeds is taken to have saved everything, so a wrapper's exit code alone is not trusted.
    const code = exit.code === 0 && engine.isWrapped && !output.isComplete ? 1 : exit.code;
    if (code !== 0 && recording.halted.aborted) notify(settings, messageOf(recording.halted.reason));
    if (exit.killed)
      notify(settings, `The engine was killed before it saved its work. Run "tfledger recover".`);
    await copyAfter(job, code === 0);
    return { outcome: code === 0 ? 'succeeded' : 'failed', exitCode: code };
  };
  const afterwards: Interception<EngineExit>['afterwards'] =
    readBack &&
    (async (_instances, exit) => {
      // An engine that died may have left calls in flight, whose results belong before the run's end.
      if (!exit.killed && !idle.isBusy())
        await readBackAfter(job, readBack, (outcome = await conclude(exit)));
    });
  const exit = await runEngine(
    job,
    { args: command, env, stop, onOutput: output.addLine, onPrompt: terminal.prompt, onError },
    { ...interception, afterwards },
  ).finally(terminal.flush);
  return outcome ?? conclude(exit);
}
