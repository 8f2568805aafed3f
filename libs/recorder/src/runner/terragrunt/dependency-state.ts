import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { LedgerError } from '#core';
import { readRulesFile, RULES_FILE, type Environment } from '#local';
import type { UnitDependency } from '#recording';
import { parseStateSetting } from '#rules-file';
import { locateState, workspaceLocation } from '#terraform';
import { WorkingDirectory } from '../directory/working-directory.js';
import { homeOf, knownHome, type Home } from '../mirror/home.js';
import { CACHE, copiesOf, unitFile } from './layout.js';
import { render, variablesOf } from './render.js';

export type DependencyState = Omit<UnitDependency, 'name'>;

export interface Surroundings {
  readonly ledger: { readonly url: string };
  /** Terragrunt's own, without what it added for the unit that is running. */
  readonly env: Environment;
  /** Set by `--download-dir`. */
  readonly downloads: string | undefined;
}

function unknown(reason: string): LedgerError {
  return new LedgerError('not-found', 'dependency_unknown', reason);
}

/** `directory` is where the engine runs, if that is known. */
async function stateAt(
  home: Home | undefined,
  { unit, directory, env }: { unit: string; directory?: string; env: Environment },
): Promise<DependencyState | undefined> {
  if (!home) return undefined;
  if (!home.isHosted) {
    const location = locateState(home.backend, { workspace: home.workspace, directory, env })?.location;
    return location === undefined ? undefined : { location };
  }
  if (home.cloud) {
    const { workspace } = home.cloud;
    return { state: `${workspace.organization}/${workspace.name}`, location: workspaceLocation(workspace) };
  }
  const text = await readRulesFile(directory ?? unit);
  const state = home.name ?? (env.TFLEDGER_STATE || (text && parseStateSetting(text, RULES_FILE)));
  return state ? { state } : undefined;
}

/**
 * Where the unit at a `config_path` keeps its state. Terragrunt goes by the unit's `remote_state` or by a copy that it has
 * initialised, so both are read, and must agree. The error's message ends a sentence.
 */
export async function dependencyState(path: string, around: Surroundings): Promise<DependencyState> {
  const file = statSync(path, { throwIfNoEntry: false })?.isFile() ? path : unitFile(path);
  if (file === undefined) throw unknown(`${path} is not a unit`);
  const [unit, config] = [dirname(file), await render(file, around.env)];
  const whereabouts = { ledger: around.ledger, env: { ...around.env, ...variablesOf(config, 'output') } };
  const { env } = whereabouts;

  const downloads = around.downloads ?? resolve(unit, config.download_dir || CACHE);
  const copies = copiesOf(unit, downloads, config.terraform?.source ?? '');
  const directories = copies.length === 0 && existsSync(join(unit, '.terraform')) ? [unit] : copies;
  const initialised = new Map<string, DependencyState>();
  for (const directory of directories) {
    const state = await stateAt(knownHome({ ...whereabouts, directory }), { unit, directory, env });
    if (state) initialised.set(JSON.stringify(state), state);
  }

  const { workspace } = new WorkingDirectory(directories[0] ?? unit, env);
  const backend = config.remote_state && {
    type: config.remote_state.backend,
    config: config.remote_state.config ?? {},
  };
  const declared =
    backend &&
    (await stateAt(homeOf({ ...whereabouts, directory: unit }, backend, workspace), { unit, env }));
  if (declared && (initialised.size === 0 || initialised.has(JSON.stringify(declared)))) return declared;
  const [only, another] = initialised.values();
  if (only && !another && !declared) return only;
  throw unknown(
    only
      ? `${unit} has a copy in ${downloads} with another backend than it has now. Remove that copy`
      : `neither the remote_state of ${unit} nor an initialised copy of it says where its state is`,
  );
}
