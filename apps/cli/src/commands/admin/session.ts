import type { Command } from 'commander';
import type { LedgerClient, SessionSummary } from '#client';
import { LedgerError } from '#core';
import { withLedger } from '../../connection.js';
import { baseCommand, ledgerCommand, type CommonOptions } from '../../options.js';
import { showGrants } from '../../output/grants.js';
import { table } from '../../output/table.js';
import { report, showTime } from '../../output/terminal.js';

interface SessionOptions extends CommonOptions {
  readonly actor?: string;
}

function render(sessions: SessionSummary[]): string[] {
  return table(sessions, 'No sessions. People start one with: tfledger login', {
    ID: (session) => session.id,
    ACTOR: (session) => session.actor,
    FROM: ({ who, client, current }) => `${who ?? client}${current ? ' (this one)' : ''}`,
    STARTED: (session) => showTime(session.createdAt),
    EXPIRES: (session) => showTime(session.expiresAt),
    GRANTS: (session) => showGrants(session.grants),
  });
}

function listCommand(): Command {
  return ledgerCommand('list', "list your sessions, or as an admin everyone's")
    .option('--actor <email>', "only this person's")
    .action(async (options: SessionOptions) => {
      const { actor } = options;
      report(
        options,
        await withLedger(options, ({ client }) => client.sessions.list({ actor }).all()),
        render,
      );
    });
}

/** Newest first, with the caller's own last: after that, it can revoke no more. */
async function sessionsOf(client: LedgerClient, actor: string): Promise<string[]> {
  const sessions = await client.sessions.list({ actor }).all();
  if (sessions.length > 0) return sessions.sort((a, b) => +a.current - +b.current).map(({ id }) => id);
  throw new LedgerError('not-found', 'unknown_session', `You see no session of ${actor}.`, {
    remedy: "List them with tfledger session list. Other people's take an admin of all states.",
  });
}

async function revoke(given: string | undefined, options: SessionOptions): Promise<void> {
  const { actor } = options;
  if ((given === undefined) === (actor === undefined)) {
    throw new LedgerError('invalid', 'bad_request', "Give either a session's id or --actor.", {
      remedy: 'List the sessions with: tfledger session list',
    });
  }
  const revoked = await withLedger(options, async ({ client }) => {
    const ids = given === undefined ? await sessionsOf(client, actor ?? '') : [given];
    for (const id of ids) await client.sessions.revoke(id);
    return ids;
  });
  report(options, { revoked }, () => revoked.map((id) => `Revoked ${id}.`));
}

export function sessionCommand(): Command {
  return baseCommand('session', "list and revoke people's sessions")
    .addCommand(listCommand())
    .addCommand(
      ledgerCommand('revoke', 'end a session, and stop the runs that it started')
        .argument('[id]', "the session's id")
        .option('--actor <email>', "all of this person's")
        .action(revoke),
    );
}
