import { LedgerError } from '#core';
import type { Environment } from '#local';
import {
  cloudHostname,
  cloudWorkspace,
  comparableHost,
  isCloudBackend,
  type Backend,
  type CloudWorkspace,
} from '#terraform';
import { WorkingDirectory } from '../directory/working-directory.js';

/** Stands for whichever ledger the command uses. It leads to no other machine, and has no port that could change. */
export const ANY_LEDGER = 'tfledger.localhost';

/** A `cloud` block or a `remote` backend that leads to the ledger. */
export interface CloudSettings {
  readonly hostname: string;
  readonly workspace: CloudWorkspace;
}

const loopbackAsOne = (host: string): string => host.replace(/^localhost(?=:|$)/, '127.0.0.1');

export function isLedgerHost(hostname: string, url: string): boolean {
  return (
    hostname === ANY_LEDGER || loopbackAsOne(hostname) === loopbackAsOne(comparableHost(new URL(url).host))
  );
}

/** Where the directory's `cloud` block or `remote` backend leads. One that `init` is about to leave counts too. */
export function cloudHostOf(directory: string, env: Environment): string | undefined {
  const { declaredBackend: declared, backend: initialised } = new WorkingDirectory(directory, env);
  const namesHost = isCloudBackend(declared) && (declared.config.hostname ?? !initialised);
  const backend = [namesHost ? declared : initialised, declared].find((one) => one && isCloudBackend(one));
  return backend && cloudHostname(backend, env);
}

/** Fails for another server, where the plan may run and nothing can be recorded. */
export function requireLedgerHost(backend: Backend, env: Environment, url: string): string {
  const hostname = cloudHostname(backend, env);
  if (isLedgerHost(hostname, url)) return hostname;
  const isNamed = backend.config.hostname ?? env.TF_CLOUD_HOSTNAME;
  const place = isNamed
    ? `at ${hostname}, which is not this ledger`
    : 'and no hostname that can be read before init';
  throw new LedgerError(
    'invalid',
    'foreign_backend',
    `With "${backend.type}" ${place}, the plan may run on another server, where nothing can be recorded.`,
    {
      remedy:
        `If that is a tfledger server, name it in TFLEDGER_URL; if only init can tell, load "tfledger env --hostname HOST" and run that. To move the state here, give the output of "state pull" to ` +
        `"tfledger import --state ORGANIZATION/WORKSPACE", set hostname to this ledger's or to "${ANY_LEDGER}", remove .terraform and run init.`,
    },
  );
}

/** `selected` is the engine's workspace, which a prefix or a fixed name may make another on the server. */
export function cloudSettingsOf(
  backend: Backend,
  selected: string,
  env: Environment,
  url: string,
): CloudSettings {
  const hostname = requireLedgerHost(backend, env, url);
  const workspace = cloudWorkspace(backend, { workspace: selected, env });
  if (workspace) return { hostname, workspace };
  throw new LedgerError('invalid', 'no_workspace', 'No organization is named, or no workspace is selected.', {
    remedy:
      'Run the engine\'s "workspace select" or "workspace new", or set TF_CLOUD_ORGANIZATION or TF_WORKSPACE.',
  });
}
