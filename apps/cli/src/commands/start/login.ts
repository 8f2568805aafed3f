import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { LedgerClient } from '#client';
import { hasCode, LedgerError } from '#core';
import { connectionTo, serverUrl } from '../../connection.js';
import { keepLogin } from '../../kept-logins.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { showGrants } from '../../output/grants.js';
import { remark, report, showTime } from '../../output/terminal.js';
import { whoAmI } from '../../who-am-i.js';

const POLL_MS = 1000;

/** The server ends the wait when the code expires, which is sooner. This is for one that has gone away. */
const MAX_POLLS = 900;

interface LoginOptions extends CommonOptions {
  readonly open: boolean;
}

async function tokenOnceSignedIn(client: LedgerClient, deviceCode: string): Promise<string> {
  let outage: LedgerError | undefined;
  for (let poll = 0; poll < MAX_POLLS; poll++) {
    await sleep(POLL_MS);
    try {
      const { token } = await client.sessions.claimLogin(deviceCode);
      if (token) return token;
      outage = undefined;
    } catch (error) {
      if (!(error instanceof LedgerError && error.kind === 'unavailable')) throw error;
      if (!outage) remark(`${error.message} Still trying.`);
      outage = error;
    }
  }
  const remedy = 'Get a new one with: tfledger login';
  throw (
    outage ??
    new LedgerError('invalid', 'login_expired', 'Nobody signed in with the code in time.', { remedy })
  );
}

async function openInBrowser(url: string): Promise<void> {
  // Over SSH it would open on the wrong machine, and anything but a web page could start a program.
  if (process.env.SSH_CONNECTION || !/^https?:\/\//.test(url)) return;
  const { default: open } = await import('open');
  await open(url).catch(() => undefined);
}

async function login(given: string | undefined, options: LoginOptions): Promise<void> {
  const { client, url } = connectionTo(await serverUrl(given), '');
  const begun = await client.sessions.beginLogin({ who: whoAmI() }).catch((error: unknown) => {
    if (!hasCode(error, 'unknown_route')) throw error;
    throw new LedgerError('not-found', 'no_sso', `${url} offers no sign-in.`, {
      remedy:
        'Name the server alone, without /ui or /api. If it is an older one, use a token in TFLEDGER_TOKEN.',
    });
  });
  remark(`Open ${begun.url} in any browser, and enter the code ${begun.userCode}`);
  if (options.open) await openInBrowser(begun.url);
  const token = await tokenOnceSignedIn(client, begun.deviceCode);
  keepLogin(url, token);

  const identity = await connectionTo(url, token).client.access.identity();
  report(options, { url, ...identity }, ({ actor, grants, session }) => [
    `Signed in as ${actor} until ${showTime(session?.expiresAt)}: ${showGrants(grants)}.`,
  ]);
  const { TFLEDGER_URL, TFLEDGER_TOKEN } = process.env;
  if (given && TFLEDGER_URL?.replace(/\/$/, '') !== url)
    remark(`To use this server, set TFLEDGER_URL=${url}`);
  if (TFLEDGER_TOKEN) remark('TFLEDGER_TOKEN is set, and is used in place of this login until you unset it.');
}

export function loginCommand(): Command {
  return ledgerCommand('login', 'sign in through the identity provider, from any browser')
    .argument('[url]', 'the server (default: TFLEDGER_URL)')
    .option('--no-open', 'only print the link')
    .action(login);
}
