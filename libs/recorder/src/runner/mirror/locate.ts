import { requireTrustedName } from '#contract';
import { LedgerError } from '#core';
import { nameInWorkspace } from '#terraform';
import type { EngineArguments } from '../engine/arguments.js';
import type { SavedPlan } from '../saved-plan.js';
import { notify, type MirrorSettings, type RunSettings, type UnlocatedSettings } from '../settings.js';
import { stateOfWorkspace } from '../workspaces/state-of-workspace.js';
import { directoryHome, mirrorAt, planHome } from './home.js';

export function noStateNamed(reason = 'No state is named.'): LedgerError {
  return new LedgerError('invalid', 'no_state', reason, {
    remedy:
      'Pass --state NAME, set TFLEDGER_STATE, or write state: NAME in tfledger.yaml. List the states with: tfledger states',
  });
}

async function nameOfMirror(
  settings: UnlocatedSettings,
  mirror: MirrorSettings & { name?: string },
): Promise<string> {
  const { location, workspace } = mirror;
  const { mirrors } = settings.ledger.client;
  const known = await mirrors.find(location);
  const given = settings.name && nameInWorkspace(settings.name, workspace).normalize('NFC');
  const name = given || (known?.state ?? mirror.name);
  if (name === undefined)
    throw noStateNamed(`The state at ${location} has no name yet. It needs one only this once.`);
  if (known && !given) requireTrustedName(known, mirror.name);
  if (known?.state === name && !known.migrated && !known.namedWithin) return name;

  // The server refuses whatever would mix two states, and says how to go on.
  const { state } = await mirrors.open(name, location);
  if (known) return state;
  notify(settings, `The history of ${location} is now kept as ${state}. The state itself stays where it is.`);
  if (location.startsWith('s3:'))
    notify(
      settings,
      'Its history starts here. For the states of other directories, run "tfledger mirror" first, which brings their earlier versions.',
    );
  return state;
}

/** For work that was decided on `state`. Its name alone would not do, since another workspace adds to that. */
export async function locateAs(
  settings: UnlocatedSettings,
  args: EngineArguments,
  state: string,
): Promise<RunSettings> {
  const home = await directoryHome(settings, args);
  const mirror = home.isHosted ? undefined : mirrorAt(settings, home);
  if (mirror && (await settings.ledger.client.mirrors.find(mirror.location))?.state !== state) {
    const message = `This directory, in the workspace ${mirror.workspace}, has ${mirror.location}, which is not where ${state} lives.`;
    throw new LedgerError('invalid', 'other_state', message, {
      remedy: "Select the state's workspace, or name its directory with -chdir=DIR.",
    });
  }
  return locate({ ...settings, name: state }, args);
}

/** Finds the state that the engine is about to work on: in this ledger by its name, and elsewhere by its location. */
export async function locate(
  settings: UnlocatedSettings,
  args: EngineArguments,
  savedPlan?: SavedPlan,
): Promise<RunSettings> {
  const home = savedPlan?.contents
    ? planHome(settings, savedPlan.contents)
    : await directoryHome(settings, args);
  if (home.isHosted) {
    const { cloud } = home;
    const state = cloud
      ? await stateOfWorkspace(settings.ledger.client, cloud.workspace, settings.name)
      : (settings.name ?? home.name);
    if (state === undefined) throw noStateNamed();
    return { ...settings, cloud, ledger: { ...settings.ledger, state } };
  }
  const mirror = mirrorAt(settings, home);
  if (!mirror) {
    throw new LedgerError(
      'invalid',
      'foreign_backend',
      `The settings of the ${home.backend.type} backend do not say where the state is.`,
      {
        remedy: 'Give them in the backend block or with -backend-config, and run "init -reconfigure".',
      },
    );
  }
  const [elsewhere] = home.backend.type === 'local' ? args.only('state', 'state-out').words() : [];
  if (elsewhere) {
    throw new LedgerError(
      'invalid',
      'bad_arguments',
      `With ${elsewhere.split('=')[0]} the state would not be at ${mirror.location}.`,
      {
        remedy: 'Name the file in the configuration: backend "local" { path = "FILE" }',
      },
    );
  }
  return { ...settings, mirror, ledger: { ...settings.ledger, state: await nameOfMirror(settings, mirror) } };
}
