import type { Command } from 'commander';
import { MANUAL_LOCK, type LedgerClient } from '#client';
import { LedgerError, scopesWith } from '#core';
import { connectionTo, serverUrl } from '../../connection.js';
import { forgetLogin, keptLogin } from '../../kept-logins.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { report } from '../../output/terminal.js';
import { requireConfirmation } from '../../prompt.js';

/** The plain engine writes with the login itself, where a recorded run has a token of its own. */
async function confirmIfEngineRuns(client: LedgerClient, options: CommonOptions): Promise<void> {
  const identity = await client.access.identity();
  if (scopesWith(identity, 'write').length === 0) return;
  const lock = (await client.locks.list().all()).find(
    ({ actor, runId, operation }) => actor === identity.actor && !runId && operation !== MANUAL_LOCK,
  );
  if (!lock) return;
  const question = `Your engine (${lock.who}) holds the lock of ${lock.state}. If it uses this login, its write will be refused. Sign out?`;
  await requireConfirmation(question, options);
}

/** Any other failure keeps the file, so that the session can still be ended. */
async function endSession(client: LedgerClient, options: CommonOptions): Promise<void> {
  try {
    await confirmIfEngineRuns(client, options);
    await client.sessions.signOut();
  } catch (error) {
    const isOver =
      error instanceof LedgerError &&
      (error.kind === 'unauthenticated' || error.code === 'too_many_failed_logins');
    if (!isOver) throw error;
  }
}

async function logout(given: string | undefined, options: CommonOptions): Promise<void> {
  const { url } = connectionTo(await serverUrl(given), '');
  const token = keptLogin(url);
  // A file that no longer holds a token has no session to end.
  if (token && /^[!-~]+$/.test(token)) await endSession(connectionTo(url, token).client, options);
  forgetLogin(url);
  report(options, { url, signedOut: token !== undefined }, ({ signedOut }) => [
    signedOut ? `Signed out of ${url}.` : `You are not signed in to ${url}.`,
  ]);
}

export function logoutCommand(): Command {
  return ledgerCommand('logout', 'end your session on the server, and forget it')
    .argument('[url]', 'the server (default: TFLEDGER_URL)')
    .action(logout);
}
