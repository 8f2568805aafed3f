import { basename } from 'node:path';
import { quote } from 'shlex';
import { isStandIn, programsNamed, removeAbandonedRunDirectories } from '#local';
import { applyCommand, planCommand, terragruntCommand } from '#recorder';
import { closeEmbeddedServer, withLedger } from '../connection.js';
import { placeOf, runSettings, workingDirectory } from '../run-settings.js';
import type { RecordedInvocation } from './invocation.js';
import { dropSharedVariables, unitState } from './unit-state.js';

interface Programs {
  /** The path that we were started by. */
  readonly calledAs: string;
  readonly program: string;
}

/** The short name, if that leads back here. */
function ownCommand(calledAs: string): string {
  const [found] = programsNamed(basename(calledAs), process.env);
  return quote(found && isStandIn(found) ? basename(calledAs) : calledAs);
}

/** As `tfledger plan`, `apply` or `destroy`, but every argument is the engine's. Resolves with the exit code. */
export async function record(
  { chdir, command, args }: RecordedInvocation,
  { calledAs, program }: Programs,
): Promise<number> {
  const place = placeOf(chdir);
  const directory = workingDirectory(chdir ?? '.');
  await Promise.all([dropSharedVariables(directory), removeAbandonedRunDirectories()]);
  const state = await unitState(directory);
  const own = ownCommand(calledAs);
  return withLedger({}, (connection) => {
    const settings = {
      ...runSettings(connection, { state }, place),
      env: { ...process.env, TFLEDGER_ENGINE: program },
      calledAs: terragruntCommand(directory, process.env, own) ?? own,
    };
    return command === 'plan' ? planCommand(settings, args) : applyCommand(settings, command, args);
  }).finally(closeEmbeddedServer);
}
