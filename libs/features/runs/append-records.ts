import type { BatchReceipt } from '#contract';
import { stringifyJson, type Principal } from '#core';
import { currentVersion, stateAggregate, stateHead, stateStream } from '#features/states';
import { readBatch, readSpool, type PlanRecorded, type RunRecord } from '#recording';
import type { Ledger } from '#store';
import type { ApplyBase, RunEvent } from './domain/events.js';
import { isFenced, type RunHead } from './domain/head.js';
import { decideRecords, newRecords, type BatchFacts } from './domain/recording.js';
import { planDigest, spoolKey } from './keys.js';
import { runsOf, type LoadedRun, type NamedRun } from './run-streams.js';
import { ownRun, refuseRunToken } from './run-tokens.js';
import { shareSchemas } from './share-schemas.js';
import { announceApply, blockingRun, otherUnrecoveredRuns } from './unrecovered.js';

/** Runs once a run's last record is durable. */
export type OnFinished = (ledger: Ledger, run: LoadedRun, actor: string) => Promise<void>;

/** The names of the checks that refuse a run's apply. */
export type Refusals = (run: LoadedRun) => Promise<readonly string[]>;

/** `json` is a RecordBatch. Resolves once it is durable. */
export async function appendRecords(
  ledger: Ledger,
  caller: Principal,
  id: string,
  json: Buffer,
  onFinished: OnFinished,
  isFromOtherBranch: (run: NamedRun) => Promise<boolean> = () => Promise.resolve(false),
  refusals?: Refusals,
): Promise<BatchReceipt> {
  return append(ledger, ownRun(caller, id), caller, json, {
    spooled: false,
    onFinished,
    isFromOtherBranch,
    refusals,
  });
}

/** Adds the records that a run kept on its own disk while the server was out of reach. */
export async function uploadSpool(
  ledger: Ledger,
  caller: Principal,
  run: LoadedRun,
  spool: Buffer,
  onFinished: OnFinished,
): Promise<BatchReceipt> {
  refuseRunToken(caller);
  let receipt = { nextRecord: run.head.records, fenced: true };
  for (const batch of readSpool(run.id, await spoolKey(ledger, run), spool)) {
    receipt = await append(ledger, run, caller, Buffer.from(stringifyJson(batch)), {
      spooled: true,
      onFinished,
    });
  }
  return receipt;
}

interface Appending {
  readonly spooled: boolean;
  readonly onFinished: OnFinished;
  readonly isFromOtherBranch?: (run: NamedRun) => Promise<boolean>;
  readonly refusals?: Refusals;
}

async function append(
  ledger: Ledger,
  named: NamedRun,
  { actor, fenced: callerFenced = false }: Principal,
  json: Buffer,
  { spooled, onFinished, isFromOtherBranch, refusals }: Appending,
): Promise<BatchReceipt> {
  const batch = readBatch(json);
  let fenced = false;
  const run = await runsOf(ledger).commit(named, actor, async (head): Promise<RunEvent[]> => {
    fenced = callerFenced || isFenced(head, ledger.clock());
    const records = newRecords(head, batch);
    if (records.length === 0) return fenced || spooled ? [] : [{ type: 'RunHeartbeat', data: {} }];
    const isApplying = head.base !== undefined || hasType(records, 'ApplyStarted');
    await shareSchemas(ledger, records, async () => isApplying || !(await isFromOtherBranch?.(named)));
    if (head.job.mirror && hasType(records, 'ApplyStarted')) await announceApply(ledger, named, actor);
    const plan = records.find((record) => record.type === 'PlanRecorded');
    return decideRecords(head, records, {
      payload: await runsOf(ledger).putBatch(head, records, json),
      spooled,
      plan: plan && (await planFacts(ledger, named.id, head, plan)),
      base: hasType(records, 'ApplyStarted') ? await applyBase(ledger, head) : undefined,
    });
  });
  if (hasType(batch.records, 'RunFinished')) await onFinished(ledger, run, actor);
  // Another run may have died since this one started, while it waited for the lock or for approval.
  const startsApply = !spooled && hasType(batch.records, 'ApplyStarted');
  const blockedBy = startsApply ? await blockingRun(() => otherUnrecoveredRuns(ledger, run)) : undefined;
  const refusedBy = (startsApply && !blockedBy && (await refusals?.(run))) || [];
  // An older runner knows nothing of checks, and stops when it is fenced.
  return {
    nextRecord: run.head.records,
    fenced,
    blockedBy,
    ...(refusedBy.length > 0 && { refusedBy, fenced: true }),
  };
}

function hasType(records: readonly RunRecord[], type: RunRecord['type']): boolean {
  return records.some((record) => record.type === type);
}

async function planFacts(
  ledger: Ledger,
  id: string,
  head: RunHead,
  plan: PlanRecorded,
): Promise<BatchFacts['plan']> {
  const { targets, excludes = [], planFileSha256 } = plan;
  const vault = await runsOf(ledger).vault(head);
  const isTargeted = targets.length + excludes.length > 0;
  return {
    version: await plannedVersion(ledger, id, head),
    targeting: isTargeted ? await vault.put(Buffer.from(JSON.stringify({ targets, excludes }))) : undefined,
    digest: planFileSha256 && planDigest(ledger, planFileSha256),
  };
}

/**
 * A run may wait for the lock, so the version that it planned from is the one that stood when it got it. On another
 * backend the runner has copied that version by now.
 */
async function plannedVersion(ledger: Ledger, id: string, head: RunHead): Promise<number> {
  const ofState = await stateHead(ledger, head.state);
  if (head.job.mirror) return currentVersion(ofState)?.version ?? 0;
  return ofState.runLocks?.find(({ runId }) => runId === id)?.version ?? head.job.version;
}

async function applyBase(ledger: Ledger, { state }: RunHead): Promise<ApplyBase> {
  const { head, tip } = await ledger.journal.load(stateStream(state), stateAggregate);
  return { document: currentVersion(head)?.document, revision: tip.revision };
}
