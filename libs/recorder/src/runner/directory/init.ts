import { LedgerError } from '#core';
import type { Diagnostic } from '#recording';
import { mayDeclareHttpBackend } from '#terraform';
import type { Janitor } from '../../tap/janitor.js';
import type { EngineArguments } from '../engine/arguments.js';
import type { Engine } from '../engine/engine.js';
import type { SavedPlan } from '../saved-plan.js';
import { notify, type RunSettings } from '../settings.js';
import { checkBackend, checkBackendVariable } from './backend.js';
import type { WorkingDirectory } from './working-directory.js';
import { backendAddress, backendEnvironment } from '#client';

export interface Preparation {
  readonly settings: RunSettings;
  readonly workingDirectory: WorkingDirectory;
  readonly engine: Engine;
  readonly janitor: Janitor;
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

async function init({ settings, engine, janitor, args }: Preparation): Promise<void> {
  const { place, env, ledger, terminal, stop } = settings;
  notify(settings, `Running ${engine.name} init.`);
  // OpenTofu evaluates variables in backends, encryption and module sources.
  const variables = engine.name === 'tofu' && engine.isAtLeast(1, 8) ? args.variables() : [];
  const print = (line: string): void => terminal.err(`${line}\n`);
  const { code } = await engine.run({
    args: ['init', '-input=false', ...args.only('no-color', 'lock-timeout').words(), ...variables],
    env: {
      ...env,
      ...backendEnvironment(ledger.url, ledger.state, await ledger.tokens.current()),
      TF_IN_AUTOMATION: '1',
      TF_CLI_ARGS: undefined,
    },
    place,
    janitor,
    stop,
    onOutput: print,
    onError: print,
  });
  if (code === 0) return;
  throw new LedgerError('invalid', 'init_failed', `${engine.name} init failed.`, {
    remedy:
      `To run it with other flags, or to answer its questions, load the settings that "tfledger env" prints and run ` +
      `"${engine.name} init" yourself. To move existing state here, give it to "tfledger import" first.`,
  });
}

/** Runs `init` if it is needed, and checks that the backend is ours. Resolves with whether another `init` would be pointless. */
export async function prepareDirectory(preparation: Preparation, forceInit: boolean): Promise<boolean> {
  const { settings, workingDirectory, savedPlan } = preparation;
  const address = backendAddress(settings.ledger.url, settings.ledger.state);
  checkBackendVariable(settings);
  const planned = savedPlan?.contents?.backend;
  if (planned) checkBackend('The saved plan', planned, address);
  // A plan holds its configuration, so the job that applies it may have only the providers.
  if (savedPlan?.contents && !workingDirectory.hasConfiguration) return true;
  if (!workingDirectory.hasConfiguration) {
    throw new LedgerError(
      'invalid',
      'no_configuration',
      `There are no configuration files in ${workingDirectory.path}.`,
      {
        remedy: 'Run the command in the directory of your root module, or name it with -chdir=DIR.',
      },
    );
  }
  // `init` is not run against somebody else's backend.
  if (!workingDirectory.find((name, text) => [mayDeclareHttpBackend(name, text)]).includes(true))
    checkBackend('This directory', undefined, address);
  const initialises = forceInit || !workingDirectory.isInitialised;
  if (initialises) await init(preparation);
  checkBackend('This directory', workingDirectory.backend, address);
  return initialises;
}
