import { hasCode } from '#core';
import { mayHold } from '#terraform';
import { WorkingDirectory } from '../directory/working-directory.js';
import type { EngineArguments } from '../engine/arguments.js';
import type { UnlocatedSettings } from '../settings.js';
import { withTools } from '../directory/with-tools.js';
import { directoryHome, mirrorAt } from './home.js';
import { MirroredState } from './mirrored-state.js';

/**
 * Gives `use` the state's backend, if this directory has it in its selected workspace or in the one that the state's
 * name ends with. Nothing is bound, and no run is started.
 */
export async function withMirroredState<Result>(
  unlocated: UnlocatedSettings,
  { state, location }: { readonly state: string; readonly location: string },
  args: EngineArguments,
  use: (mirrored: MirroredState | undefined) => Promise<Result>,
): Promise<Result> {
  // An unrelated directory is not to be initialised.
  const { declaredBackend } = new WorkingDirectory(unlocated.directory, unlocated.env);
  if (declaredBackend && !mayHold(declaredBackend.type, location)) return use(undefined);
  const home = await directoryHome(unlocated, args).catch((error: unknown) => {
    if (!hasCode(error, 'no_configuration', 'foreign_backend')) throw error;
  });
  const workspaces = home && !home.isHosted ? [home.workspace, ...state.split('@').slice(1).slice(-1)] : [];
  const mirror = workspaces
    .flatMap((workspace) => (home && !home.isHosted && mirrorAt(unlocated, { ...home, workspace })) || [])
    .find((candidate) => candidate.location === location);
  if (!mirror) return use(undefined);
  return withTools(unlocated, async (tools) => {
    const settings = { ...tools.settings, ledger: { ...unlocated.ledger, state }, mirror };
    return use(new MirroredState({ ...tools, settings, mirror, args }));
  });
}
