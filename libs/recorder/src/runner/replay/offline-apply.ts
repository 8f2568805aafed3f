import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LedgerError } from '#core';
import type { Environment } from '#local';
import {
  ephemeralVariables,
  LOCAL_STATE_FILE,
  readPlan,
  StateDraft,
  type Backend,
  type PlanFile,
} from '#terraform';
import { ApplyAttribution } from '../../tap/attribution/apply-attribution.js';
import type { Janitor } from '../../tap/janitor.js';
import { Tap } from '../../tap/proxy/tap.js';
import type { Engine } from '../engine/engine.js';
import { findEngine } from '../engine/find-engine.js';
import { readMessage, reportOf, type EngineDiagnostic, type Report } from '../engine/messages.js';
import { PrintedDiagnostics } from '../engine/printed-diagnostics.js';
import type { RecordedApply } from '../recorded-apply.js';
import { SavedPlan } from '../saved-plan.js';
import { EPHEMERAL_STAND_IN, type RecordedAnswers } from './answers.js';
import { cannotReplay, offlinePlan, requireNoProvisioners, type ProvisionerFailure } from './offline-plan.js';
import { scratchDirectory } from './scratch-directory.js';

export interface ReplaySettings {
  readonly env: Environment;
  /** An absolute path from which `file()` and its like read. */
  readonly inputs?: string | undefined;
  /** `NAME=VALUE` for ephemeral variables, where a string will not stand in. */
  readonly variables: readonly string[];
  /** Hears the engine's progress, without any value. */
  readonly onProgress: (progress: Pick<Report, 'event' | 'address' | 'action'>) => void;
}

export interface OfflineApply {
  readonly apply: RecordedApply;
  readonly file: PlanFile;
  readonly answers: RecordedAnswers;
  readonly failures: readonly ProvisionerFailure[];
}

/** Nothing in it is redacted. */
export interface OfflineResult {
  readonly diagnostics: readonly EngineDiagnostic[];
  readonly state: StateDraft;
}

/** A replay has no work to save, so an interrupt just ends this process, and the janitor clears up. */
const NEVER = new AbortController().signal;

/** The ephemeral variables that the plan has no value for. */
export function unrecordedVariables({ apply, file }: OfflineApply): string[] {
  return [...(file.modules.get('') ?? [])]
    .flatMap(([name, source]) => ephemeralVariables(name, source))
    .filter((name) => !apply.plan.variables.some((variable) => variable.name === name));
}

/** Nothing of the user's but PATH and HOME, which a version manager needs to find the engine. */
async function cleanEnvironment({ directory }: Janitor, { PATH, HOME }: Environment): Promise<Environment> {
  const settings = join(directory, 'empty.tfrc');
  await writeFile(settings, '');
  return {
    PATH,
    HOME,
    TMPDIR: directory,
    TF_DATA_DIR: join(directory, 'data'),
    TF_CLI_CONFIG_FILE: settings,
    CHECKPOINT_DISABLE: '1',
  };
}

async function sameEngine({ run }: RecordedApply, directory: string, env: Environment): Promise<Engine> {
  const { name = 'terraform', version } = run.jobs.at(-1)?.engine ?? {};
  const engine = await findEngine({ cwd: directory }, env, name);
  if (engine.name === name && engine.version === version) return engine;
  throw new LedgerError(
    'invalid',
    'other_engine',
    `Only ${name} ${version} can apply the run's plan, and this is ${engine.name} ${engine.version}.`,
    { remedy: 'Install that version, and set TFLEDGER_ENGINE to its path.' },
  );
}

/** Files in the private directory, which stand in for the run's backend under the name of its workspace. */
async function scratchBackend(
  { directory }: Janitor,
  file: PlanFile,
): Promise<{ backend: Backend; statePath: string }> {
  const workspaces = join(directory, 'workspaces');
  const statePath = join(workspaces, file.workspace, LOCAL_STATE_FILE);
  if (dirname(dirname(statePath)) !== workspaces) throw cannotReplay('its workspace has no valid name');
  await mkdir(dirname(statePath), { recursive: true });
  if (StateDraft.parse(file.priorState).top.lineage) await writeFile(statePath, file.priorState);
  return { backend: { type: 'local', config: { path: statePath, workspace_dir: workspaces } }, statePath };
}

/** Has the real engine apply the run's plan, with the recording in place of its providers. */
export async function applyOffline(
  settings: ReplaySettings,
  janitor: Janitor,
  offline: OfflineApply,
): Promise<OfflineResult> {
  const { apply, file, answers, failures } = offline;
  const directory = scratchDirectory(join(janitor.directory, 'work'), settings.inputs);
  const path = join(janitor.directory, 'plan');
  const { backend, statePath } = await scratchBackend(janitor, file);
  await writeFile(path, offlinePlan(apply, file, failures, backend));
  await writeFile(join(directory, '.terraform.lock.hcl'), file.lockFile, { flag: 'wx' });
  const env = await cleanEnvironment(janitor, settings.env);
  const engine = await sameEngine(apply, directory, {
    ...env,
    TFLEDGER_ENGINE: settings.env.TFLEDGER_ENGINE,
  });

  const attribution = new ApplyAttribution((await SavedPlan.read(path)).expectedChanges(apply.plan), {
    linesMayLag: engine.isWrapped,
  });
  const [printed, diagnostics] = [new PrintedDiagnostics(), new Array<EngineDiagnostic>()];
  const follow = (line: string): void => {
    const message = readMessage(line);
    if (message?.diagnostic) diagnostics.push(message.diagnostic);
    const report = message && reportOf(message);
    if (!report) return;
    const { event, address, action = '' } = report;
    if (event === 'apply_start') attribution.announce({ address, action });
    settings.onProgress({ event, address, action });
  };

  const providers = (apply.run.jobs.at(-1)?.providers ?? []).map(({ source }) => answers.provider(source));
  const tap = new Tap(janitor.directory, providers);
  const run = (args: string[], onOutput: (line: string) => void): Promise<{ code: number }> =>
    tap.during({ interceptors: [attribution.intercept, answers.intercept] }, (reattach) =>
      engine.run({
        ...{ args, place: { cwd: directory }, janitor, onOutput, onError: printed.addLine, stop: NEVER },
        env: { ...env, TF_WORKSPACE: file.workspace, TF_REATTACH_PROVIDERS: JSON.stringify(reattach) },
      }),
    );
  try {
    let json = '';
    const shown = await run(['show', '-json', path], (line) => (json = line.startsWith('{') ? line : json));
    if (shown.code !== 0)
      throw cannotReplay(`the engine cannot read its plan (${printed.diagnostics[0]?.summary})`);
    requireNoProvisioners(readPlan(json), failures);

    const standIns = unrecordedVariables(offline).map((name) => `${name}=${EPHEMERAL_STAND_IN}`);
    const named = new Map(
      [...standIns, ...settings.variables].map((text) => [text.split('=')[0], `-var=${text}`]),
    );
    await run(['apply', '-json', ...named.values(), path], follow);
    const saved = existsSync(statePath) ? await readFile(statePath) : undefined;
    return {
      diagnostics: [...diagnostics, ...printed.diagnostics],
      state: StateDraft.parse(saved?.length ? saved : file.priorState),
    };
  } finally {
    await tap.close();
  }
}
