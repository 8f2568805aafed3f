import { hash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { LedgerError } from '#core';
import { configDirectory } from '#local';
import { cloudHostOf, isLedgerHost, tokenVariables, writeCloudSettings } from '#recorder';
import { comparableHost } from '#terraform';
import type { Connection } from './connection.js';
import { likelyEngine } from './stand-in/choose-engine.js';

const EXPORTABLE = /^\w+$/;

/** The one that is given, or else that of this directory's `cloud` block or `remote` backend, if that is the ledger. */
export function ledgerHostname(given: string | undefined, url: string): string | undefined {
  const hostname = given === undefined ? cloudHostOf('.', process.env) : comparableHost(given);
  if (hostname === undefined || isLedgerHost(hostname, url)) return hostname;
  if (given === undefined) return undefined;
  throw new LedgerError('invalid', 'bad_arguments', `${given} is not the ledger at ${url}.`, {
    remedy: `Use ${new URL(url).host} or tfledger.localhost, or name the other ledger in TFLEDGER_URL.`,
  });
}

/** For a shell. The engine's settings are copied only where it could not discover the server, or be given the token. */
export async function cloudVariables(
  { url, tokens }: Connection,
  hostname: string,
): Promise<Record<string, string>> {
  const copies = join(configDirectory(), 'engine-settings');
  const { TF_CLI_CONFIG_FILE: current = '', TFLEDGER_OWN_CLI_CONFIG_FILE: kept = '' } = process.env;
  // A second `eval` copies the user's own file again, and not our copy.
  const own = dirname(current) === copies ? kept : current;
  const [engine, token] = [likelyEngine('.', process.env), await tokens.current()];
  const env = { ...process.env, TF_CLI_CONFIG_FILE: own };
  const access = { engine, cwd: process.cwd(), env, hostname, url, token };
  const hasPort = hostname.includes(':');
  const name = hash('sha256', JSON.stringify([engine, own, hostname, url, hasPort && token])).slice(0, 16);
  const variables =
    url === `https://${hostname}` && !hasPort
      ? tokenVariables(access)
      : { ...writeCloudSettings(access, join(copies, `${name}.tfrc`)), TFLEDGER_OWN_CLI_CONFIG_FILE: own };
  return Object.fromEntries(Object.entries(variables).filter(([variable]) => EXPORTABLE.test(variable)));
}
