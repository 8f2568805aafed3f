import { unrecoveredRun, type RunSession, type StartRun } from '#contract';
import { LedgerError, reaches, requirePermission, type Principal } from '#core';
import { hashToken } from '#features/access';
import {
  currentVersion,
  requireHosted,
  stateHead,
  stateVault,
  USE_ITS_BACKEND,
  type StateHead,
} from '#features/states';
import type { RunCommand } from '#recording';
import type { StateReader } from '#redaction';
import { partitionsWithAlias, type Ledger, type Vault } from '#store';
import { runStream, type JobData, type RunEvent } from './domain/events.js';
import { runAggregate } from './domain/head.js';
import { decideContinue } from './domain/recording.js';
import { planDigest, spoolKey, writeOnlyKey } from './keys.js';
import { listUnrecoveredRuns } from './list-runs.js';
import { commitWarning } from './provenance.js';
import { aliasOfPlan, provenanceOfPlan, runWithPlan } from './run-rows.js';
import { runsOf, type LoadedRun } from './run-streams.js';
import { grantsOfRun, newRunToken, refuseRunToken } from './run-tokens.js';
import { blockingRun } from './unrecovered.js';

const isApply = (command: RunCommand): boolean => command === 'apply' || command === 'destroy';

export async function startRun(
  ledger: Ledger,
  state: string,
  caller: Principal,
  request: StartRun,
  read: () => Promise<StateReader>,
): Promise<RunSession> {
  refuseRunToken(caller);
  const applies = isApply(request.command);
  if (applies) {
    requirePermission(caller, 'write', state);
    const blocker = await blockingRun(async () => listUnrecoveredRuns(await read()));
    if (blocker) throw unrecoveredRun(blocker);
  }
  const headOfState = await stateHead(ledger, state);
  requireAtHome(state, headOfState, request);
  const vault = await stateVault(ledger, state, headOfState);
  const jobFor = (token: string): Promise<JobData> =>
    jobData(ledger, vault, headOfState, caller, request, token);
  const recoverable = currentVersion(headOfState)?.opaque === undefined;

  const planned = applies && (await runOfPlan(ledger, state, caller, request, read));
  const facts = {
    recoverable,
    commitWarning: applies ? await warningOfPlan(ledger, request, read) : undefined,
  };
  if (planned) {
    const token = newRunToken(planned.id);
    const job = await jobFor(token);
    const run = await runsOf(ledger).commit(planned, caller.actor, (head) => decideContinue(head, job));
    if (run.events.length > 0) return { ...(await sessionOf(ledger, run)), token, continued: true, ...facts };
  }

  const id = ledger.newId();
  const token = newRunToken(id);
  const started: RunEvent = { type: 'RunStarted', data: { ...(await jobFor(token)), key: vault.id } };
  await ledger.journal.commit(runStream(id), runAggregate, { actor: caller.actor, state, runId: id }, () => [
    started,
  ]);
  return {
    ...(await sessionOf(ledger, await runsOf(ledger).load(id))),
    token,
    continued: false,
    ...facts,
  };
}

/** A run must know where its engine writes: an older runner would point the engine here. */
function requireAtHome(state: string, head: StateHead, { context: { mirror } }: StartRun): void {
  if (!mirror) return requireHosted(head, USE_ITS_BACKEND);
  if (mirror.location === head.mirror?.location) return;
  throw new LedgerError('conflict', 'other_location', `${state} is not the mirror of ${mirror.location}.`, {
    remedy: 'Run the command again.',
  });
}

async function runOfPlan(
  ledger: Ledger,
  state: string,
  caller: Principal,
  { planFileSha256 }: StartRun,
  read: () => Promise<StateReader>,
): Promise<LoadedRun | undefined> {
  if (!planFileSha256) return undefined;
  const [{ tables }, digest] = [await read(), planDigest(ledger, planFileSha256)];
  const [madeFor = state] = partitionsWithAlias(tables, aliasOfPlan(digest));
  if (madeFor === state) {
    const id = runWithPlan(tables, state, digest);
    return id === undefined ? undefined : runsOf(ledger).load(id);
  }
  throw new LedgerError(
    'conflict',
    'plan_for_other_state',
    `This plan was made for ${reaches(caller, madeFor) ? madeFor : 'another state'}, not for ${state}.`,
    {
      remedy: 'Apply it to that state, or plan again for this one.',
    },
  );
}

async function warningOfPlan(
  ledger: Ledger,
  { planFileSha256, context }: StartRun,
  read: () => Promise<StateReader>,
): Promise<string | undefined> {
  if (!planFileSha256) return undefined;
  const { tables, state } = await read();
  const madePlan = provenanceOfPlan(tables, state, planDigest(ledger, planFileSha256));
  return commitWarning(madePlan, context.git);
}

async function jobData(
  ledger: Ledger,
  vault: Vault,
  headOfState: StateHead,
  caller: Principal,
  { command, context, resumes }: StartRun,
  token: string,
): Promise<JobData> {
  const { engine, tapped, encryptsState, git, ciUrl, mirror, terragrunt } = context;
  return {
    ...{ command, engine, tapped, encryptsState, git, ciUrl, resumes },
    mirror: mirror && { copies: mirror.copies },
    terragrunt: terragrunt && { dependencies: terragrunt.dependencies },
    context: await vault.put(Buffer.from(JSON.stringify(context))),
    grant: {
      ...grantsOfRun(caller, isApply(command) ? 'writer' : 'planner'),
      hash: hashToken(ledger, token),
      startedWith: caller.tokenHash,
      session: caller.session?.id ?? caller.engineLogin,
    },
    leaseMs: ledger.limits.runLeaseMs,
    version: currentVersion(headOfState)?.version ?? 0,
  };
}

async function sessionOf(
  ledger: Ledger,
  run: LoadedRun,
): Promise<Omit<RunSession, 'token' | 'continued' | 'recoverable'>> {
  const { id, head } = run;
  return {
    id,
    nextRecord: head.records,
    nextCall: head.nextCall,
    leaseMs: head.job.leaseMs,
    spoolKey: (await spoolKey(ledger, run)).toString('base64'),
    fingerprintKey: (await writeOnlyKey(ledger, run)).toString('base64'),
  };
}
