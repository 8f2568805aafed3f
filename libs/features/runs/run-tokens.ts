import { grantsOf, LedgerError, ROLES, storedGrants, type Principal, type StoredGrants } from '#core';
import { activeTokens, hashToken, isSessionRevoked, newToken, type Authenticator } from '#features/access';
import type { Ledger } from '#store';
import type { JobData } from './domain/events.js';
import { isFenced, runStatus } from './domain/head.js';
import { runsOf, type NamedRun } from './run-streams.js';

const RUN_TOKEN = /^tfl_[\w-]+\.([\da-f-]{36})$/;

/** It names its run, so that checking it reads only that run's head. */
export function newRunToken(runId: string): string {
  return `${newToken()}.${runId}`;
}

/** The scopes stay the starter's, because terraform_remote_state reads other states with this token. No role rises. */
export function grantsOfRun(starter: Principal, most: 'planner' | 'writer'): StoredGrants {
  return storedGrants(
    grantsOf(starter).map(({ role, scope }) => ({
      role: ROLES.indexOf(role) > ROLES.indexOf(most) ? most : role,
      scope,
    })),
  );
}

async function isRevoked(ledger: Ledger, { startedWith, session }: JobData['grant']): Promise<boolean> {
  if (session !== undefined && (await isSessionRevoked(ledger, session))) return true;
  return startedWith !== undefined && !(await activeTokens(ledger)).some(({ hash }) => hash === startedWith);
}

export function runTokenAuthenticator(ledger: Ledger): Authenticator {
  return async (token) => {
    const run = await runsOf(ledger).find(RUN_TOKEN.exec(token)?.[1] ?? '');
    if (run?.head.job.grant.hash !== hashToken(ledger, token)) return undefined;
    const { actor, grant } = run.head.job;
    const fenced = isFenced(run.head, ledger.clock()) || (await isRevoked(ledger, grant));
    return { actor, grants: grantsOf(grant), runId: run.id, runState: run.head.state, fenced };
  };
}

/** What whoever meets a run's lock reads in the lock info. */
export async function explainRunLock(ledger: Ledger, id: string): Promise<string> {
  const { head } = await runsOf(ledger).load(id);
  const run = `Run ${id}${head.job.commit ? ` (checkout at commit ${head.job.commit.slice(0, 12)})` : ''}`;
  return runStatus(head, ledger.clock()) === 'running'
    ? `${run} was last heard at ${head.lastSeenAt}. If it has died, run: tfledger recover ${id}`
    : `${run} has stopped. Do not force-unlock. To save what it did and unlock, run: tfledger recover ${id}`;
}

/** The run that the caller's token belongs to, which must be the one named. */
export function ownRun({ runId, runState }: Principal, id: string): NamedRun {
  if (runId === id && runState !== undefined) return { id, state: runState };
  throw new LedgerError('forbidden', 'forbidden', 'Only the token of a run may record it.', {
    remedy: 'Use the token that was returned when the run started.',
  });
}

/** Provisioners inherit a run's token, so it must not lead to anything that outlasts the run. */
export function refuseRunToken(caller: Principal): void {
  if (caller.runId === undefined) return;
  throw new LedgerError(
    'forbidden',
    'forbidden',
    'The token of a run may do nothing that outlasts the run, such as starting or recovering runs.',
    {
      remedy: 'Set TFLEDGER_TOKEN to a token of your own.',
    },
  );
}
