import { isDeepStrictEqual } from 'node:util';
import { LedgerError, orUndefined } from '#core';
import { isCloudBackend, type Backend } from '#terraform';
import type { RunSettings } from '../settings.js';
import { cloudSettingsOf } from '../workspaces/host.js';
import type { WorkingDirectory } from './working-directory.js';

const ADDRESSES = ['address', 'lock_address', 'unlock_address'];
const EMPTY_BLOCK = 'an empty backend "http" {}';

/** Without credentials or a query, so that it can be shown. */
function placeOf(address: string): string {
  if (!URL.canParse(address)) return 'an address that is not a URL';
  const { origin, pathname } = new URL(address);
  return (
    origin.replace(/\/\/localhost\b(?![.-])/, '//127.0.0.1') +
    pathname.replace(/%2F/gi, '/').replace(/\/+$/, '')
  );
}

/** The state that an address names in the ledger at `url`. */
export function stateAtAddress(url: string, address: string): string | undefined {
  const [place, prefix] = [placeOf(address), `${placeOf(url)}/state/`];
  return place.startsWith(prefix)
    ? orUndefined(() => decodeURIComponent(place.slice(prefix.length)))
    : undefined;
}

/** Refuses a backend that is not http or, given `address`, is at another. `subject` starts the sentence that says so. */
export function checkBackend(
  subject: string,
  backend: Backend | undefined,
  address: string | undefined,
): void {
  if (backend?.type !== 'http') {
    const message = `${subject} does not keep its state in tfledger, as the plan's does: its backend is not "http".`;
    throw new LedgerError('invalid', 'foreign_backend', message, {
      remedy: 'Apply the plan in its own directory.',
    });
  }
  if (address === undefined) return;
  for (const name of ADDRESSES) {
    const configured = backend.config[name];
    if (typeof configured !== 'string' || placeOf(configured) === placeOf(address)) continue;
    const message = `${subject} has its backend's ${name} at ${placeOf(configured)}, and this state is at ${placeOf(address)}.`;
    throw new LedgerError('invalid', 'foreign_backend', message, {
      remedy: `Set TFLEDGER_URL and the state's name to match, or make the backend block ${EMPTY_BLOCK}.`,
    });
  }
}

/** The run's own settings replace the user's, which must not move the directory to another server unnoticed. */
export function checkBackendVariable({ env, ledger }: RunSettings): void {
  const given = env.TF_HTTP_ADDRESS;
  // Without TFLEDGER_URL the server is the local one, whose port changes.
  if (!given || !env.TFLEDGER_URL || placeOf(given).startsWith(`${placeOf(ledger.url)}/state/`)) return;
  throw new LedgerError(
    'invalid',
    'backend_elsewhere',
    `TF_HTTP_ADDRESS is ${placeOf(given)}, which is not in the ledger at ${ledger.url}.`,
    {
      remedy: 'Correct TFLEDGER_URL, or unset TF_HTTP_ADDRESS if the state has moved to this ledger.',
    },
  );
}

/** `init` may have followed an edited block to another workspace than the run is for. */
export function checkWorkspace(
  { cloud, env, ledger }: RunSettings,
  { backend, workspace }: WorkingDirectory,
): void {
  const now =
    cloud && backend && isCloudBackend(backend) && cloudSettingsOf(backend, workspace, env, ledger.url);
  if (!cloud || isDeepStrictEqual(now, cloud)) return;
  throw new LedgerError(
    'conflict',
    'workspace_changed',
    `After init, this directory is no longer that of ${ledger.state}.`,
    {
      remedy: 'Run the command again.',
    },
  );
}

/** The setting that would be used in place of the run's token, so that the run's writes would not be its own. */
export function ownCredential(backend: Backend | undefined): string | undefined {
  return ['password', 'token'].find((name) => typeof backend?.config[name] === 'string');
}
