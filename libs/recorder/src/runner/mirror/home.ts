import { LedgerError } from '#core';
import { variablesNameALedger } from '#local';
import { isCloudBackend, locateState, type Backend, type PlanFile } from '#terraform';
import { stateAtAddress } from '../directory/backend.js';
import { httpAddresses } from '../directory/http-addresses.js';
import { init, requireConfiguration } from '../directory/init.js';
import { cloudEnvironment } from '../directory/ledger-environment.js';
import { withTools } from '../directory/with-tools.js';
import { WorkingDirectory } from '../directory/working-directory.js';
import { EngineArguments } from '../engine/arguments.js';
import type { MirrorSettings, UnlocatedSettings } from '../settings.js';
import { cloudSettingsOf, requireLedgerHost, type CloudSettings } from '../workspaces/host.js';

type Whereabouts = Pick<UnlocatedSettings, 'directory' | 'env'> & {
  readonly ledger: { readonly url: string };
};

/** Whose backend a directory or a plan has. */
export type Home =
  | {
      readonly isHosted: true;
      /** The state that its address names. */
      readonly name?: string | undefined;
      readonly cloud?: CloudSettings;
    }
  | { readonly isHosted: false; readonly backend: Backend; readonly workspace: string };

type Elsewhere = Extract<Home, { isHosted: false }>;

export function homeOf({ env, ledger }: Whereabouts, backend: Backend, workspace: string): Home {
  const { type, config } = backend;
  if (isCloudBackend(backend))
    return { isHosted: true, cloud: cloudSettingsOf(backend, workspace, env, ledger.url) };
  if (type !== 'http') return { isHosted: false, backend, workspace };
  const isSet = typeof config.address === 'string';
  const address = isSet ? String(config.address) : env.TF_HTTP_ADDRESS;
  const name = address ? stateAtAddress(ledger.url, address) : undefined;
  const isHosted = !address || name !== undefined || (!isSet && variablesNameALedger(env));
  return isHosted ? { isHosted, name } : { isHosted, backend, workspace };
}

export function planHome(whereabouts: Whereabouts, plan: PlanFile): Home {
  return homeOf(whereabouts, plan.backend, plan.workspace);
}

/** An empty block may get its address from `TF_CLI_ARGS_init`, and the ledger's token must not go there. */
function mayInitElsewhere({ directory, env, ledger }: Whereabouts): boolean {
  const [address] = httpAddresses(directory, env, EngineArguments.forCommand('init', [], env)) ?? [];
  return address !== undefined && stateAtAddress(ledger.url, address) === undefined;
}

/** As far as the directory's files tell. Undefined when only `init` can. */
export function knownHome(whereabouts: Whereabouts): Home | undefined {
  const directory = new WorkingDirectory(whereabouts.directory, whereabouts.env);
  const [declared, initialised] = [directory.declaredBackend, directory.initialisedBackend];
  // Only `init` reads the block of its workspaces.
  if (!initialised && isCloudBackend(declared)) return undefined;
  const backend = initialised ?? declared;
  const home = backend && homeOf(whereabouts, backend, directory.workspace);
  return initialised || (home?.isHosted && !mayInitElsewhere(whereabouts)) ? home : undefined;
}

/** Runs `init` if that is the only way to learn the backend's settings. */
export async function directoryHome(settings: UnlocatedSettings, args: EngineArguments): Promise<Home> {
  const { directory, env, ledger } = settings;
  const workingDirectory = new WorkingDirectory(directory, env);
  requireConfiguration(workingDirectory);
  const known = knownHome(settings);
  if (known) return known;
  const { declaredBackend } = workingDirectory;
  const hostname = isCloudBackend(declaredBackend) && requireLedgerHost(declaredBackend, env, ledger.url);
  await withTools(settings, async (tools) =>
    init(
      { ...tools, args },
      hostname ? cloudEnvironment(tools, hostname, await ledger.tokens.current()) : {},
    ),
  );
  const home = knownHome(settings);
  if (home) return home;
  throw new LedgerError(
    'invalid',
    'needs_init',
    'After init, the directory is not set up for the backend that it declares.',
    {
      remedy: 'Run "init -reconfigure" with the engine.',
    },
  );
}

/** With the default name of its state. Undefined when the backend's settings do not say where that is. */
export function mirrorAt(
  whereabouts: Whereabouts,
  { backend, workspace }: Elsewhere,
): (MirrorSettings & { name?: string }) | undefined {
  const { directory, env } = whereabouts;
  const located = locateState(backend, { workspace, directory, env });
  const { initialisedBackend: own } = new WorkingDirectory(directory, env);
  const isOfDirectory =
    own !== undefined && locateState(own, { workspace, directory, env })?.location === located?.location;
  return located && { ...located, backend, workspace, isOfDirectory };
}
