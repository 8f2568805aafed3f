import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PlanApproved } from '#api';
import { messageOf } from '#core';
import { ApplyAttribution, refuseNestedEngines } from '#tap';
import { Configuration, parseAddress } from '#terraform';
import type { Plan } from '#terraform';
import { Progress, stopWhenIdle } from './apply-progress.js';
import { ApplyView } from './engine/apply-view.js';
import type { EngineArguments } from './engine/arguments.js';
import { BatchedOutput } from './engine/batched-output.js';
import { readMessage, reportOf } from './engine/messages.js';
import type { EngineMessage } from './engine/messages.js';
import { PrintedDiagnostics } from './engine/printed-diagnostics.js';
import { recordedChain, runEngine } from './job.js';
import type { Job } from './job.js';
import type { ReadyPlan } from './make-plan.js';
import { actionsOf } from './saved-plan.js';
import type { SavedPlan } from './saved-plan.js';
import { notify } from './settings.js';
import type { JobOutcome } from './with-job.js';
import { hasOwnPassword } from './workspace/backend.js';
import { repeatableVariables } from './workspace/files.js';

export type Approval = PlanApproved['how'];

const APPLY_FLAGS = ['lock', 'lock-timeout', 'parallelism', 'show-sensitive', 'suppress-forget-errors'];

/** Every resource, data source and ephemeral type whose schema the engine needs for this plan. */
function typesIn({ resources, changes, prior }: Plan, file: SavedPlan): string[] {
  // Terraform's JSON leaves out ephemeral blocks.
  const inSource =
    file.contents && file.mayUseEphemeralValues
      ? new Configuration(file.contents.modules).resources.values()
      : [];
  return [
    ...[...resources, ...inSource].map(({ address }) => address.split('.').at(-2) ?? ''),
    ...changes.map(({ type }) => type),
    ...prior.map(({ address }) => parseAddress(address).type),
  ];
}

/** The bytes that were approved, where nothing else can change them, and without a password of their own. */
async function privateCopy({ janitor }: Job, { bytes, contents }: SavedPlan): Promise<string> {
  const path = join(janitor.directory, 'approved');
  await writeFile(path, contents && hasOwnPassword(contents.backend) ? contents.withoutBackend() : bytes);
  return path;
}

/** A plan holds its variables, except ephemeral ones and those that decrypt it. Older engines refuse any. */
function flagsAfterPlanning({ engine, settings }: Job, file: SavedPlan, args: EngineArguments): string[] {
  const needsVariables = engine.isAtLeast(1, 10) && (engine.name === 'tofu' || file.mayUseEphemeralValues);
  return [
    ...args.only(...APPLY_FLAGS).words(),
    ...(needsVariables ? repeatableVariables(settings.directory, args) : []),
  ];
}

/** Shows a line of the engine's output: as it is under `-json`, and otherwise as the engine would have. */
function printer(
  { settings: { env } }: Job,
  terminal: BatchedOutput,
  { file, plan }: ReadyPlan,
  args: EngineArguments,
  how: Approval,
): (line: string, message?: EngineMessage) => void {
  const view = new ApplyView(terminal, {
    colour: !args.isOn('no-color') && !env.NO_COLOR,
    destroying: args.isOn('destroy') || file.contents?.scope.mode === 'destroy',
    actions: plan.changes.flatMap(actionsOf),
  });
  const isRaw = args.isOn('json');
  const shownByPlan = how === 'saved-plan' ? [] : ['version', 'planned_change'];
  return (line, message) => {
    if (message && !isRaw) view.show(message);
    else if (!shownByPlan.includes(message?.type ?? '')) terminal.out(`${line}\n`);
  };
}

/** Records the approval and applies the plan. `args` are the command's; those that an apply takes are passed on. */
export async function applyPlan(
  job: Job,
  { file, plan }: ReadyPlan,
  args: EngineArguments,
  how: Approval,
): Promise<JobOutcome> {
  const { settings, recording, engine } = job;
  for (const extension of settings.extensions ?? []) {
    if ((await extension.beforeApply?.(how)) === false) return { outcome: 'cancelled', exitCode: 1 };
  }
  const terminal = new BatchedOutput(settings.terminal);
  const attribution = new ApplyAttribution(file.expectedChanges(plan));
  const progress = new Progress(job, attribution, plan);
  const printed = new PrintedDiagnostics();
  const print = printer(job, terminal, { file, plan }, args, how);
  const onOutput = (line: string): void => {
    const message = readMessage(line);
    const report = message && reportOf(message);
    if (report) progress.follow(report);
    if (message?.diagnostic) recording.diagnose(message.diagnostic);
    print(line, message);
  };

  const recorder = recording.recorder({
    types: typesIn(plan, file),
    keepsFunctionCalls: !file.mayUseEphemeralValues,
  });
  const idle = stopWhenIdle(recording.halted);
  const guards = engine.isAtLeast(1, 6) ? [refuseNestedEngines(progress.isProvisioning)] : [];
  const interception = await recordedChain(job, 'apply', recorder, [
    ...guards,
    ...file.schemaTrimming,
    attribution.intercept,
    idle.intercept,
  ]);
  const flags = how === 'saved-plan' ? args.without('json').words() : flagsAfterPlanning(job, file, args);
  const command = ['apply', '-json', ...flags, await privateCopy(job, file)];

  recording.note({ type: 'PlanApproved', how });
  await recording.confirm({ type: 'ApplyStarted' });
  const onError = (line: string): void => {
    printed.addLine(line);
    terminal.err(`${line}\n`);
  };
  const stop = AbortSignal.any([settings.stop, idle.stop]);
  const { code, killed } = await runEngine(
    job,
    { args: command, stop, onOutput, onError },
    interception,
  ).finally(terminal.flush);

  for (const diagnostic of printed.diagnostics) recording.diagnose(diagnostic);
  if (code !== 0 && recording.halted.aborted) notify(settings, messageOf(recording.halted.reason));
  if (killed) notify(settings, `The engine was killed before it saved its work. Run "tfledger recover".`);
  return { outcome: code === 0 ? 'succeeded' : 'failed', exitCode: code };
}
