import { LedgerError, type PayloadRef } from '#core';
import { isMutation, isObjectChange, type PlanRecorded, type RecordBatch, type RunRecord } from '#recording';
import type { ApplyBase, JobData, RecordedPlan, RunEvent } from './events.js';
import type { RunHead } from './head.js';

/** With 500 records to a batch, these keep its events within one append. The records keep the whole text. */
const MAX_ADDRESS_BYTES = 400;
const MAX_RULE_LENGTH = 80;

/** What a batch's events need besides its records. */
export interface BatchFacts {
  readonly payload: PayloadRef;
  readonly spooled: boolean;
  /** Given when the batch has a PlanRecorded. */
  readonly plan?: Pick<RecordedPlan, 'version' | 'targeting' | 'digest'>;
  /** Given when the batch has an ApplyStarted. */
  readonly base?: ApplyBase;
}

/** The records of the batch that the run does not have yet. */
export function newRecords(head: RunHead, { first, records }: RecordBatch): readonly RunRecord[] {
  if (first <= head.records) return records.slice(head.records - first);
  throw new LedgerError(
    'conflict',
    'record_gap',
    `The batch begins at record ${first}, but the run has ${head.records}.`,
    {
      remedy: `Send the records from ${head.records} on.`,
    },
  );
}

export function decideRecords(head: RunHead, records: readonly RunRecord[], facts: BatchFacts): RunEvent[] {
  const open = new Set(head.openMutations);
  const events: RunEvent[] = [];
  let { nextCall } = head;
  let mutates = false;
  for (const record of records) {
    if (record.type === 'CallStarted') {
      nextCall = Math.max(nextCall, record.call + 1);
      // What a sealed run starts is never sent.
      if (isMutation(record.operation) && !head.sealed) open.add(record.call);
    }
    const counts = 'call' in record ? open.has(record.call) : isEngineMutation(head, record);
    mutates ||= counts;
    const event = eventOf(head, record, facts, counts);
    if (event) events.push(event);
  }

  const { payload } = facts;
  const declaresRules = records.some(({ type }) => type === 'RulesDeclared');
  const stored = { first: head.records, count: records.length, payload, mutates, declaresRules, nextCall };
  return [{ type: 'RecordsStored', data: { ...stored, spooled: facts.spooled || undefined } }, ...events];
}

function isEngineMutation(head: RunHead, record: RunRecord): boolean {
  if (record.type !== 'EngineReported' || !isObjectChange(record.action)) return false;
  return !(head.sealed && head.job.tapped);
}

function eventOf(
  head: RunHead,
  record: RunRecord,
  facts: BatchFacts,
  mutates: boolean,
): RunEvent | undefined {
  switch (record.type) {
    case 'PlanRecorded':
      return { type: 'PlanRecorded', data: recordedPlan(head, record, facts) };
    case 'PlanApproved':
      return { type: 'PlanApproved', data: { how: record.how } };
    case 'ApplyStarted':
      return facts.base && !head.base ? { type: 'ApplyStarted', data: facts.base } : undefined;
    case 'CallStarted': {
      const { call, operation, address = '' } = record;
      const fits = address !== '' && Buffer.byteLength(JSON.stringify(address)) <= MAX_ADDRESS_BYTES;
      return mutates
        ? { type: 'CallStarted', data: { call, operation, address: fits ? address : undefined } }
        : undefined;
    }
    case 'CallSucceeded':
      return mutates ? { type: record.type, data: { call: record.call } } : undefined;
    case 'CallFailed':
    case 'WaitPolled':
    case 'WaitTimedOut':
      return { type: record.type, data: { call: record.call } };
    case 'AttemptFailed': {
      const { call, attempt, retryable, rule, delayMs } = record;
      return {
        type: 'AttemptFailed',
        data: { call, attempt, retryable, rule: rule?.slice(0, MAX_RULE_LENGTH), delayMs },
      };
    }
    case 'ObjectsRead':
      return { type: 'ObjectsRead', data: { when: record.when, connection: record.connection } };
    case 'RunFinished': {
      const { outcome, exitCode, readsBack } = record;
      return {
        type: outcome === 'succeeded' || outcome === 'planned' ? 'RunSucceeded' : 'RunFailed',
        data: { outcome, exitCode, readsBack },
      };
    }
    default:
      return undefined;
  }
}

function recordedPlan(head: RunHead, record: PlanRecorded, { plan }: BatchFacts): RecordedPlan {
  const { mode, refreshed, partial } = record;
  const json = head.artifacts['plan-json'];
  return {
    mode,
    refreshed,
    version: head.job.version,
    json,
    ...plan,
    ...(partial && { unread: partial.unread }),
  };
}

/** Of two jobs that apply the same saved plan, only the first continues its run. */
export function decideContinue(head: RunHead, job: JobData): RunEvent[] {
  return head.ending?.outcome === 'planned' && !head.sealed ? [{ type: 'RunContinued', data: job }] : [];
}
