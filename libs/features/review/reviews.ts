import type { Review } from '#contract';
import { LedgerError, mayOn, type Principal, type Recorded } from '#core';
import { runsOf, RunView, type LoadedRun, type RunEvent } from '#features/runs';
import type { Reader } from '#redaction';
import type { Ledger } from '#store';
import { needsApproval, refusalOf } from './domain/verdicts.js';
import { protectionsOf } from './protections.js';
import { standingOf, type Standing } from './standing.js';

type Reasoned = Recorded<Extract<RunEvent, { type: 'RunApproved' | 'RunRejected' | 'ProtectionOverridden' }>>;

function hasReason(event: Recorded<RunEvent>): event is Reasoned {
  return ['RunApproved', 'RunRejected', 'ProtectionOverridden'].includes(event.type);
}

function refusalFor(
  caller: Principal,
  { state, head }: LoadedRun,
  { panel }: Standing,
  approves: boolean,
): string | undefined {
  // Provisioners inherit it.
  if (caller.runId !== undefined) return 'The token of a run cannot review a plan.';
  const may = (['write', 'plan'] as const).find((permission) => mayOn(caller, permission, state)) ?? 'read';
  return refusalOf(panel, head.verdicts ?? [], { actor: caller.actor, may }, approves);
}

export async function showReview(reader: Reader, named: LoadedRun): Promise<Review> {
  const ledger = await reader.inspect((opened) => opened);
  const { run, events, redactor } = await RunView.open(reader, named);
  const protections = await protectionsOf(ledger, run.state);
  const standing = await standingOf(ledger, run, protections);
  const notes = events.filter(hasReason);
  const reasonOf = async (event: Reasoned | undefined): Promise<string | undefined> =>
    event?.data.note && redactor.text((await ledger.vaults.get(event.data.note)).toString());
  const override = notes.find(({ type }) => type === 'ProtectionOverridden');
  const verdicts = (run.head.verdicts ?? []).map(async ({ actor, time, approves }) => ({
    ...{ actor, time, verdict: approves ? ('approved' as const) : ('rejected' as const) },
    reason: await reasonOf(notes.findLast((event) => event !== override && event.actor === actor)),
  }));
  const { status, missing, spentBy, closed } = standing;
  return {
    ...{ run: run.id, state: run.state, status, protections },
    needsApproval: needsApproval(protections),
    verdicts: await Promise.all(verdicts),
    ...{ missing, spentBy },
    cannotApprove: closed ?? refusalFor(reader.caller, run, standing, true),
    cannotReject: closed ?? refusalFor(reader.caller, run, standing, false),
    override: override && { actor: override.actor, time: override.time, reason: await reasonOf(override) },
  };
}

/** An actor's verdict takes the place of their earlier one. */
export async function giveVerdict(
  ledger: Ledger,
  caller: Principal,
  run: LoadedRun,
  { approves, reason }: { readonly approves: boolean; readonly reason?: string },
): Promise<LoadedRun> {
  const runs = runsOf(ledger);
  const protections = await protectionsOf(ledger, run.state);
  return runs.commit(run, caller.actor, async (head) => {
    const current = { ...run, head };
    const standing = await standingOf(ledger, current, protections);
    const refusal = refusalFor(caller, current, standing, approves);
    if (refusal)
      throw new LedgerError('forbidden', 'not_an_approver', refusal, {
        remedy: `See what the plan needs with: tfledger run ${run.id.slice(0, 8)}`,
      });
    if (standing.closed)
      throw new LedgerError(
        'conflict',
        'not_reviewable',
        `Run ${run.id} cannot be reviewed. ${standing.closed}`,
        {
          remedy: 'Review a run of "tfledger plan" that has ended, and that has not been applied.',
        },
      );
    const earlier = head.verdicts?.find(({ actor }) => actor === caller.actor);
    if (earlier?.approves === approves && reason === undefined) return [];
    const note = reason === undefined ? undefined : await (await runs.vault(head)).put(Buffer.from(reason));
    return [{ type: approves ? 'RunApproved' : 'RunRejected', data: { note } }];
  });
}
