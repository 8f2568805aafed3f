import { LedgerError, type Permission, type Principal } from '#core';
import { isFenced, runStatus } from '#domain';
import type { Authenticator } from '../access/authenticate.js';
import { newToken } from '../access/tokens.js';
import type { Ledger } from '../ledger.js';
import type { NamedRun } from './run-streams.js';

const RUN_TOKEN = /^tfl_[\w-]+\.([\da-f-]{36})$/;

/** It names its run, so that checking it reads one event. */
export function newRunToken(runId: string): string {
  return `${newToken()}.${runId}`;
}

async function isRevoked({ tokens }: Ledger, tokenHash: string | undefined): Promise<boolean> {
  return tokenHash !== undefined && !(await tokens.list()).some(({ hash }) => hash === tokenHash);
}

export function runTokenAuthenticator(ledger: Ledger): Authenticator {
  return async (token) => {
    const run = await ledger.runs.find(RUN_TOKEN.exec(token)?.[1] ?? '');
    if (run?.head.job.grant.hash !== ledger.tokens.hash(token)) return undefined;
    const { actor, grant } = run.head.job;
    const fenced = isFenced(run.head, ledger.clock()) || (await isRevoked(ledger, grant.startedWith));
    return { actor, role: grant.role, scope: grant.scope, runId: run.id, runState: run.head.state, fenced };
  };
}

/** A run's token reads what its starter may, changes only the run's state, and once fenced only deposits. */
export function requireWithinRun(
  { runId, runState, fenced }: Principal,
  { permission, state, isDeposit }: { permission?: Permission; state?: string; isDeposit: boolean },
): void {
  if (fenced && !isDeposit) {
    throw new LedgerError(
      'unauthenticated',
      'run_fenced',
      `This token belongs to run ${runId}, which is over.`,
      {
        remedy: 'Start a new run.',
      },
    );
  }
  const reads = permission === 'query' || permission === 'read-backend' || permission === 'read-raw';
  if (runState === undefined || reads || (state ?? runState) === runState) return;
  throw new LedgerError('forbidden', 'out_of_scope', `This token belongs to a run on ${runState}.`, {
    remedy: 'Use a token of your own for another state.',
  });
}

/** What whoever meets a run's lock reads in the lock info. */
export async function explainRunLock(ledger: Ledger, id: string): Promise<string> {
  const { head } = await ledger.runs.load(id);
  const run = `Run ${id}${head.job.commit ? ` (commit ${head.job.commit.slice(0, 12)})` : ''}`;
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
  throw new LedgerError('forbidden', 'forbidden', 'The token of a run cannot start or recover runs.', {
    remedy: 'Set TFLEDGER_TOKEN to a token of your own.',
  });
}
