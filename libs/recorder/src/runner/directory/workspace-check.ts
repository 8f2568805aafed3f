import { basename, relative } from 'node:path';
import { isatty } from 'node:tty';
import type { VersionSummary } from '#contract';
import { hasCode, LedgerError } from '#core';
import { usesWorkspaceName } from '#terraform';
import type { EngineArguments } from '../engine/arguments.js';
import type { EngineName } from '../engine/engine.js';
import { notify, type LedgerAddress, type RunSettings } from '../settings.js';
import { configurationFiles, readEach } from './files.js';
import type { Preparation } from './init.js';
import type { WorkingDirectory } from './working-directory.js';

const COPYING_OPERATIONS = ['state-push', 'migration destination state'];

/** The first file of the configuration that reads the workspace's name. Terraform does not load `.tofu` files. */
export function fileUsingWorkspace(
  workingDirectory: WorkingDirectory,
  engine?: EngineName,
): string | undefined {
  const path = workingDirectory.modules
    .flatMap((module) => configurationFiles(module.directory).map((file) => ({ module, file })))
    .filter(({ file }) => engine !== 'terraform' || !/\.tofu(\.json)?$/.test(basename(file)))
    .find(
      ({ module, file }) =>
        readEach([file], (name, text) => [usesWorkspaceName(name, text)])[0] &&
        workingDirectory.calls(module),
    )?.file;
  return path && relative(workingDirectory.path, path);
}

function cameFromOutside(version: VersionSummary, previous: VersionSummary | undefined): boolean {
  const { event, operation, lineage, serial } = version;
  if (event !== 'StateWritten') return event === 'StateImported';
  if (operation !== undefined) return COPYING_OPERATIONS.includes(operation);
  // Without a lock nothing names the command, but an apply starts a lineage at serial 1.
  return lineage !== previous?.lineage && Number(String(serial)) > 1;
}

/** Whether an untargeted plan of this version, or of a later one, was approved and applied. */
async function wasAppliedSince({ client, state }: LedgerAddress, version: number): Promise<boolean> {
  for await (const { id, recorded, command, status } of client.runs.list(state)) {
    // A saved plan's run keeps the command that made the plan.
    if (!recorded || status !== 'succeeded' || (command !== 'apply' && command !== 'plan')) continue;
    const { plan, approval, jobs } = await client.runs.get(id);
    // That was in the other backend, under its workspace's name.
    if (jobs.some(({ mirror }) => mirror)) return false;
    if (!plan || !approval) continue;
    if (plan.version < version) return false;
    if (plan.mode === 'normal' && plan.targets.length + plan.excludes.length === 0) return true;
  }
  return false;
}

async function isEmpty({ client, state }: LedgerAddress): Promise<boolean> {
  try {
    const { version, deleted } = await client.states.get(state);
    return deleted || version === 0;
  } catch (error) {
    if (hasCode(error, 'unknown_state')) return true;
    throw error;
  }
}

/** The version that brought content which may have been made under another workspace's name. */
async function unconfirmedVersion(ledger: LedgerAddress): Promise<number | undefined> {
  const versions = await ledger.client.states.versions(ledger.state).all();
  const { migratedFrom } = await ledger.client.states.get(ledger.state);
  const copied = versions.findLast(
    (version, index) =>
      version.version === migratedFrom?.version || cameFromOutside(version, versions[index - 1]),
  );
  return copied && !(await wasAppliedSince(ledger, copied.version)) ? copied.version : undefined;
}

async function wasAppliedPlainlySince({ client, state }: LedgerAddress, version: number): Promise<boolean> {
  for await (const { recorded, command, versions } of client.runs.list(state)) {
    if (versions.some((written) => written <= version)) break;
    if (!recorded && command === 'apply' && versions.length > 0) return true;
  }
  return false;
}

function canAsk({ env }: RunSettings, args: EngineArguments): boolean {
  return isatty(0) && args.isOn('input', !/^(0|f|false)$/i.test(env.TF_INPUT ?? '')) && !args.isOn('json');
}

async function requireDefaultIsMeant(
  settings: RunSettings,
  args: EngineArguments,
  file: string,
): Promise<void> {
  const { ledger, terminal, stop } = settings;
  const fact = `${file} uses terraform.workspace, which is always "default" with the http backend`;
  if (await isEmpty(ledger)) return notify(settings, `${fact}.`);
  const version = await unconfirmedVersion(ledger);
  if (version === undefined) return;

  const danger =
    `${fact}, and version ${version} of ${ledger.state} was copied from elsewhere. ` +
    'If it belonged to another workspace, a plan may destroy or replace its objects.';
  // That apply ran as `default`, but nobody knows how much of the configuration it covered.
  if (await wasAppliedPlainlySince(ledger, version)) return notify(settings, danger);
  if (canAsk(settings, args)) {
    notify(settings, danger);
    const answer = await terminal.ask("\nType 'default' if that is the workspace you mean: ", stop);
    if (answer?.trim() === 'default') return;
  }
  throw new LedgerError('invalid', 'workspace_unconfirmed', danger, {
    remedy:
      "Replace terraform.workspace by a variable that holds the old workspace's name. " +
      'If "default" is meant, set TF_WORKSPACE=default until one whole apply has succeeded.',
  });
}

/** A command may start several runs, and asks once. */
const checked = new WeakSet<LedgerAddress>();

/** Keeps a state from another backend's workspace from being planned as `default`. The modules must be installed. */
export async function checkWorkspaceName(
  { settings, workingDirectory, engine }: Pick<Preparation, 'settings' | 'workingDirectory' | 'engine'>,
  args: EngineArguments,
): Promise<void> {
  if (settings.env.TF_WORKSPACE === 'default' || checked.has(settings.ledger)) return;
  const file = fileUsingWorkspace(workingDirectory, engine.name);
  if (file === undefined) return;
  await requireDefaultIsMeant(settings, args, file);
  checked.add(settings.ledger);
}
