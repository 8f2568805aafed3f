import type { CommandContext } from '#bus';
import { ANY_APPROVED, approvalRequired, type ApplyClearance, type ClearApply } from '#contract';
import { LedgerError, requirePermission, type Principal } from '#core';
import {
  findRecordedRun,
  isFenced,
  OF_RUN,
  ownRun,
  refuseRunToken,
  runsOf,
  runWithPlan,
  type Clearance,
  type LoadedRun,
  type RunEvent,
  type RunHead,
} from '#features/runs';
import { stateHead } from '#features/states';
import type { RunContext } from '#recording';
import type { Reader } from '#redaction';
import { unmetConditions } from '../domain/conditions.js';
import { needsApproval } from '../domain/verdicts.js';
import { protectionsOf } from '../protections.js';
import { factsOf } from '../run-facts.js';
import { answerFor, type Attempt, type Mismatch } from './attempt.js';
import { clearByAnyApproval, clearByApproval } from './by-approval.js';
import { clearByResume } from './by-resume.js';

/** The run that made the plan which this one was given as a file. Undefined if the ledger did not see that. */
async function makerOfFile({ ledger, run, read }: Attempt): Promise<LoadedRun | undefined> {
  if (run.head.continued) return run;
  const digest = (await factsOf(ledger, run)).recorded?.digest;
  const id = digest && runWithPlan((await read()).tables, run.state, digest);
  return id && id !== run.id ? runsOf(ledger).load(id) : undefined;
}

async function requireConditions(
  { ledger, run, protections }: Attempt,
  git: RunContext['git'],
): Promise<void> {
  const openDoubts = (await stateHead(ledger, run.state)).doubts?.count ?? 0;
  const unmet = unmetConditions(protections, { git, openDoubts });
  if (unmet.length === 0) return;
  throw new LedgerError(
    'conflict',
    'protection_unmet',
    `Nothing was applied. ${run.state} is protected: an apply needs ${unmet.join('; ')}.`,
    { remedy: 'Put that right and apply again; no approval was spent. An admin can add --override REASON.' },
  );
}

/** Undefined where there is nothing to clear: the state is open, and the plan was not reviewed. */
async function judge(attempt: Attempt, request: ClearApply): Promise<Clearance | Mismatch | undefined> {
  const { ledger, run, protections, read } = attempt;
  const isOpen = protections.length === 0;
  const mayBeReviewed = request.fromFile && (!run.head.continued || run.head.verdicts);
  if (isOpen && request.approved === undefined && !mayBeReviewed) return undefined;

  const { resumes } = await factsOf(ledger, run);
  if (resumes !== undefined && request.approved === undefined) return clearByResume(attempt, resumes);
  const maker = request.fromFile ? await makerOfFile(attempt) : run;
  await requireConditions(attempt, maker && (await factsOf(ledger, maker)).git);
  if (request.approved === ANY_APPROVED) {
    const outcome = await clearByAnyApproval(attempt);
    if (outcome) return outcome;
    throw approvalRequired(run, `No plan of ${run.state} is approved and waits to be applied.`);
  }
  if (request.approved !== undefined)
    return clearByApproval(attempt, await findRecordedRun(await read(), request.approved));
  if (maker?.head.verdicts) return clearByApproval(attempt, maker);
  if (needsApproval(protections))
    throw approvalRequired(run, `${run.state} is protected, and this plan is not approved.`);
  return isOpen ? undefined : { how: 'unreviewed', approvers: [] };
}

function requireAboutToApply(head: RunHead, run: LoadedRun, now: Date): void {
  if (!head.base && !isFenced(head, now)) return;
  throw new LedgerError('conflict', 'not_applying', `Run ${run.id} is not about to apply a plan.`, {
    remedy: 'Start a new run.',
  });
}

/** `run` is as it was judged. */
async function commit({ ledger, run }: Attempt, events: readonly RunEvent[]): Promise<void> {
  await runsOf(ledger).commit(run, run.head.job.actor, (head) => {
    if (head.clearance) return [];
    requireAboutToApply(head, run, ledger.clock());
    if (JSON.stringify(head.artifacts) === JSON.stringify(run.head.artifacts)) return events;
    throw new LedgerError('conflict', 'plan_changed', "The run's plan changed while it was being compared.");
  });
}

async function override(attempt: Attempt, caller: Principal, reason: string): Promise<Clearance | undefined> {
  const { ledger, run, protections } = attempt;
  if (protections.length === 0) return undefined;
  const clearance: Clearance = {
    how: 'overridden',
    approvers: [{ actor: caller.actor, time: ledger.clock().toISOString() }],
  };
  const note = await (await runsOf(ledger).vault(run.head)).put(Buffer.from(reason));
  await commit(attempt, [
    { type: 'ProtectionOverridden', data: { note } },
    { type: 'ApplyCleared', data: clearance },
  ]);
  return clearance;
}

/** A run's token is never an admin's, so an override comes with the token that started the run. */
async function runOfAdmin(caller: Principal, reader: Reader, id: string): Promise<LoadedRun> {
  refuseRunToken(caller);
  const run = await findRecordedRun(reader, id);
  requirePermission(caller, 'administer', run.state);
  if (run.head.job.actor === caller.actor) return run;
  throw new LedgerError('forbidden', 'forbidden', 'An admin can override only for an apply of their own.', {
    remedy: 'Run it yourself, with: tfledger apply --override REASON',
  });
}

/** Every recorded apply asks, so on an open state the answer does not wait for the read models. */
export async function clearApply(
  { ledger, caller, read: readFor }: CommandContext<object>,
  { id, ...request }: ClearApply & { readonly id: string },
): Promise<ApplyClearance> {
  const read = (): Promise<Reader> => readFor(OF_RUN);
  const run =
    request.override === undefined
      ? await runsOf(ledger).load(ownRun(caller, id).id)
      : await runOfAdmin(caller, await read(), id);
  if (run.head.clearance) return answerFor(run.head.clearance);
  requireAboutToApply(run.head, run, ledger.clock());
  const attempt = { ledger, run, read, protections: await protectionsOf(ledger, run.state) };
  if (request.override !== undefined) return answerFor(await override(attempt, caller, request.override));
  const outcome = await judge(attempt, request);
  if (outcome && 'how' in outcome) await commit(attempt, [{ type: 'ApplyCleared', data: outcome }]);
  return answerFor(outcome);
}
