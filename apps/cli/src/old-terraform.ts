import { quote } from 'shlex';
import type { Environment } from '#local';

/** What an earlier `env` added to TF_CLI_ARGS_init. */
const OWN_FLAGS = /\s*'?-backend-config=username=tfledger\b.*?-backend-config=password=\S*/g;

/** Whether the `terraform` that the user runs is older than 0.13.2, which first read TF_HTTP_ADDRESS. */
export async function ignoresBackendVariables(env: Environment): Promise<boolean> {
  const { findEngine } = await import('#recorder');
  // Whatever is wrong with the engine, it will say so itself.
  const engine = await findEngine({ cwd: process.cwd() }, env).catch(() => undefined);
  return /^0\.(\d\.|1[0-2]\.|13\.[01]\b)/.test(engine?.version ?? '');
}

/** The user's own flags for `init`. Ours from before would point it at another state. */
export function ownInitFlags(env: Environment): string {
  return (env.TF_CLI_ARGS_init ?? '').replace(OWN_FLAGS, '').trim();
}

/** The backend's variables as flags for `init`. */
export function backendFlags(variables: Environment): string {
  return ['username', 'address', 'lock_address', 'unlock_address', 'password']
    .map((name) => quote(`-backend-config=${name}=${variables[`TF_HTTP_${name.toUpperCase()}`] ?? ''}`))
    .join(' ');
}
