import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isMutation } from '#api';
import type { PlanApproved } from '#api';
import { messageOf } from '#core';
import { ApplyAttribution, refuseNestedEngines } from '#tap';
import type { Interceptor } from '#tap';
import { parseAddress } from '#terraform';
import type { Plan } from '#terraform';
import { ApplyView } from './engine/apply-view.js';
import type { EngineArguments } from './engine/arguments.js';
import { readMessage, reportOf } from './engine/messages.js';
import type { Report } from './engine/messages.js';
import { PrintedDiagnostics } from './engine/printed-diagnostics.js';
import { recordedChain, runEngine } from './job.js';
import type { Job } from './job.js';
import type { ReadyPlan } from './make-plan.js';
import { actionsOf } from './saved-plan.js';
import type { SavedPlan } from './saved-plan.js';
import { notify } from './settings.js';
import type { JobOutcome } from './with-job.js';
import { hasOwnPassword } from './workspace/backend.js';

export type Approval = PlanApproved['how'];

const APPLY_FLAGS = ['lock', 'lock-timeout', 'parallelism', 'show-sensitive', 'suppress-forget-errors'];

/** The type in an address without keys. */
const typeIn = (address: string): string => address.split('.').at(-2) ?? '';

/** Passes the engine's messages about objects to attribution and the recording. */
class Progress {
  private readonly provisioning = new Set<string>();
  /** The objects whose outcome a provider call tells. For the rest the engine's word is all there is. */
  private readonly toldByCalls: Set<string>;

  constructor(
    private readonly job: Job,
    private readonly attribution: ApplyAttribution,
    plan: Plan,
  ) {
    const tapped = new Set(job.providers.map(({ source }) => source));
    this.toldByCalls = new Set(
      plan.changes.filter(({ provider }) => tapped.has(provider)).map(({ address }) => address),
    );
  }

  readonly isProvisioning = (): boolean => this.provisioning.size > 0;

  follow(report: Report): void {
    const { recording } = this.job;
    const { event, address, action = '', idValue } = report;
    if (event === 'apply_start') this.attribution.announce({ address, action });
    if (event === 'provision_start') {
      this.provisioning.add(address);
      this.toldByCalls.delete(address);
    } else this.provisioning.delete(address);

    const record = { ...report, idValue: idValue && recording.withheld.scrub(idValue) };
    if (this.toldByCalls.has(address)) recording.note(record);
    else void recording.save(record);
  }
}

/**
 * Interrupts the engine once the recording has halted, but not while a change is in flight: the provider
 * would abandon it, and nobody would know what became of the object.
 */
function stopWhenIdle(halted: AbortSignal): { stop: AbortSignal; intercept: Interceptor } {
  const stopping = new AbortController();
  let inFlight = 0;
  const check = (): void => {
    if (halted.aborted && inFlight === 0) stopping.abort(halted.reason);
  };
  halted.addEventListener('abort', check);
  check();
  const intercept: Interceptor = (call, next) => {
    if (!isMutation(call.operation)) return next(call);
    inFlight++;
    return next(call).finally(() => {
      inFlight--;
      check();
    });
  };
  return { stop: stopping.signal, intercept };
}

/** The bytes that were approved, where nothing else can change them, and without a password of their own. */
async function privateCopy({ janitor }: Job, { bytes, contents }: SavedPlan): Promise<string> {
  const path = join(janitor.directory, 'approved');
  await writeFile(path, contents && hasOwnPassword(contents.backend) ? contents.withoutBackend() : bytes);
  return path;
}

/** A plan holds its variables, except ephemeral ones and those that decrypt it. Older engines refuse any. */
function variableFlags({ engine }: Job, file: SavedPlan): string[] {
  const accepted = engine.isAtLeast(1, 10);
  return accepted && (engine.name === 'tofu' || file.mayUseEphemeralValues) ? ['var', 'var-file'] : [];
}

/** Records the approval and applies the plan. `args` are the command's; those that an apply takes are passed on. */
export async function applyPlan(
  job: Job,
  { file, plan }: ReadyPlan,
  args: EngineArguments,
  how: Approval,
): Promise<JobOutcome> {
  const { settings, recording, engine } = job;
  const { terminal } = settings;
  const attribution = new ApplyAttribution(file.expectedChanges(plan));
  const progress = new Progress(job, attribution, plan);
  const printed = new PrintedDiagnostics();
  const view = new ApplyView(terminal, {
    colour: !args.isOn('no-color') && !settings.env.NO_COLOR,
    destroying: args.isOn('destroy') || file.contents?.scope.mode === 'destroy',
    steps: plan.changes.flatMap(actionsOf).filter((action) => ['create', 'update', 'delete'].includes(action))
      .length,
  });
  const isRaw = args.isOn('json');
  const onOutput = (line: string): void => {
    const message = readMessage(line);
    const report = message && reportOf(message);
    if (report) progress.follow(report);
    if (message?.diagnostic) recording.diagnose(message.diagnostic);
    if (!message) terminal.out(`${line}\n`);
    else if (!isRaw) view.show(message);
    else if (how === 'saved-plan' || !['version', 'planned_change'].includes(message.type))
      terminal.out(`${line}\n`);
  };

  const types = [
    ...plan.resources.map(({ address }) => typeIn(address)),
    ...plan.changes.map(({ type }) => type),
    ...plan.prior.map(({ address }) => parseAddress(address).type),
  ];
  const recorder = recording.recorder({ types, keepsFunctionCalls: !file.mayUseEphemeralValues });
  const idle = stopWhenIdle(recording.halted);
  const guards = engine.isAtLeast(1, 6) ? [refuseNestedEngines(progress.isProvisioning)] : [];
  const interception = await recordedChain(job, 'apply', recorder, [
    ...guards,
    attribution.intercept,
    idle.intercept,
  ]);
  const flags =
    how === 'saved-plan' ? args.without('json') : args.only(...APPLY_FLAGS, ...variableFlags(job, file));
  const command = ['apply', '-json', ...flags.words(), await privateCopy(job, file)];

  recording.note({ type: 'PlanApproved', how });
  await recording.confirm({ type: 'ApplyStarted' });
  const onError = (line: string): void => {
    printed.addLine(line);
    terminal.err(`${line}\n`);
  };
  const stop = AbortSignal.any([settings.stop, idle.stop]);
  const { code, killed } = await runEngine(job, { args: command, stop, onOutput, onError }, interception);

  for (const diagnostic of printed.diagnostics) recording.diagnose(diagnostic);
  if (code !== 0 && recording.halted.aborted) notify(settings, messageOf(recording.halted.reason));
  if (killed) notify(settings, `The engine was killed before it saved its work. Run "tfledger recover".`);
  return { outcome: code === 0 ? 'succeeded' : 'failed', exitCode: code };
}
