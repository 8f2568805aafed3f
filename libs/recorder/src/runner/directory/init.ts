import { backendAddress } from '#client';
import { LedgerError } from '#core';
import type { Environment } from '#local';
import type { Diagnostic } from '#recording';
import type { EngineArguments } from '../engine/arguments.js';
import type { SavedPlan } from '../saved-plan.js';
import { notify, type RunSettings } from '../settings.js';
import { checkBackend, checkBackendVariable, checkWorkspace } from './backend.js';
import { ledgerEnvironment } from './ledger-environment.js';
import type { Tools } from './with-tools.js';
import type { WorkingDirectory } from './working-directory.js';

export interface Preparation extends Tools<RunSettings> {
  readonly args: EngineArguments;
  readonly savedPlan?: SavedPlan | undefined;
}

/** The directory's modules, providers or backend no longer fit its configuration. */
export class NeedsInit extends LedgerError {
  constructor(message: string, remedy?: string) {
    super('invalid', 'needs_init', message, { remedy });
  }
}

export function asksForInit({ summary, detail = '' }: Diagnostic): boolean {
  return /\b(terraform|tofu)\s+init\b/.test(`${summary} ${detail}`);
}

/** `backend` is the environment that points the engine at this ledger. It is empty for any other backend. */
export async function init(
  { settings, engine, janitor, args }: Tools & Pick<Preparation, 'args'>,
  backend: Environment,
): Promise<void> {
  const { place, env, terminal, stop } = settings;
  notify(settings, `Running ${engine.name} init.`);
  // OpenTofu evaluates variables in backends, encryption and module sources.
  const variables = engine.name === 'tofu' && engine.isAtLeast(1, 8) ? args.variables() : [];
  const print = (line: string): void => terminal.err(`${line}\n`);
  const { code } = await engine.run({
    args: ['init', '-input=false', ...args.only('no-color', 'lock-timeout').words(), ...variables],
    env: { ...env, ...backend, TF_IN_AUTOMATION: '1', TF_CLI_ARGS: undefined },
    place,
    janitor,
    stop,
    onOutput: print,
    onError: print,
  });
  if (code === 0) return;
  const yourself = `run "${engine.name} init" yourself`;
  throw new LedgerError('invalid', 'init_failed', `${engine.name} init failed.`, {
    remedy: backend.TF_CLI_CONFIG_FILE
      ? `To choose or make a workspace, or to move state here, load the settings that "tfledger env" prints and ${yourself}.`
      : backend.TF_HTTP_ADDRESS
        ? `To run it with other flags, or to answer its questions, load the settings that "tfledger env" prints and ${yourself}. ` +
          'To move existing state here, give it to "tfledger import" or "tfledger migrate" first, and add -reconfigure.'
        : `To give it -backend-config or other flags, or to answer its questions, ${yourself}.`,
  });
}

export function requireConfiguration({ hasConfiguration, path }: WorkingDirectory): void {
  if (hasConfiguration) return;
  throw new LedgerError('invalid', 'no_configuration', `There are no configuration files in ${path}.`, {
    remedy: 'Run the command in the directory of your root module, or name it with -chdir=DIR.',
  });
}

/** Runs `init` if it is needed, and checks that the backend is the state's. Resolves with whether another `init` would be pointless. */
export async function prepareDirectory(preparation: Preparation, forceInit: boolean): Promise<boolean> {
  const { settings, workingDirectory, savedPlan } = preparation;
  const { ledger, mirror, cloud } = settings;
  const isHttp = !mirror && !cloud;
  const address = backendAddress(ledger.url, ledger.state);
  const planned = savedPlan?.contents?.backend;
  if (isHttp) checkBackendVariable(settings);
  if (isHttp && planned) checkBackend('The saved plan', planned, address);
  // A plan holds its configuration and its backend, so the job that applies it may have only the providers.
  if (planned && (!workingDirectory.hasConfiguration || mirror?.isOfDirectory === false)) return true;
  requireConfiguration(workingDirectory);
  // `init` is not run with our token against somebody else's backend.
  if (isHttp) checkBackend('This directory', workingDirectory.declaredBackend, undefined);
  const initialises = forceInit || !workingDirectory.isInitialised;
  if (initialises)
    await init(preparation, mirror ? {} : ledgerEnvironment(preparation, await ledger.tokens.current()));
  if (isHttp) checkBackend('This directory', workingDirectory.backend, address);
  if (!planned) checkWorkspace(settings, workingDirectory);
  return initialises;
}
