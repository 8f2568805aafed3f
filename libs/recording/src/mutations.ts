import type { Plan } from '#terraform';
import {
  isMutation,
  isObjectChange,
  type AttemptFailed,
  type AttemptStarted,
  type CallAnswer,
  type CallStarted,
  type EngineReported,
  type RunRecord,
} from './records.js';

/** One change to one real object, as far as the recording tells of it. */
export interface Mutation {
  readonly operation: string;
  readonly address?: string;
  /** Absent where only the engine's messages tell of it. */
  readonly call?: CallStarted;
  /** `waiting`: the provider has answered, and a rule is holding the answer back. */
  outcome: 'pending' | 'waiting' | 'succeeded' | 'failed' | 'not-sent';
  answer?: CallAnswer;
  /** How the engine said that it ended, which for a create is after its provisioners. */
  report?: EngineReported;
  /** A create's provisioner runs only once the object exists. */
  reachedProvisioner?: boolean;
  /** The numbers of the first and the last record about it. */
  readonly firstRecord: number;
  lastRecord: number;
}

const FAILURE_OUTCOMES = { error: 'failed', 'no-answer': 'pending', 'not-sent': 'not-sent' } as const;

/**
 * Whether the tap saw the provider of an address, which the engine configures before it changes anything.
 * It does not see the built-in one, or one under a development override.
 */
export function seenByTap(
  records: readonly RunRecord[],
  tapped: boolean,
  providerOf: (address: string) => string | undefined,
): (address: string) => boolean {
  const ofApply = records.slice(records.findIndex(({ type }) => type === 'ApplyStarted') + 1);
  const seen = new Set(ofApply.flatMap((record) => (record.type === 'CallStarted' ? [record.provider] : [])));
  return (address) => {
    const source = providerOf(address);
    return source === undefined ? tapped : seen.has(source);
  };
}

/**
 * The mutations of a recording, in the order in which they began. `tapSees` says for which addresses the
 * calls are the evidence; for the others it is the engine's messages.
 */
export function mutationsOf(
  records: readonly RunRecord[],
  tapSees: (address: string) => boolean,
): Mutation[] {
  const mutations: Mutation[] = [];
  const byCall = new Map<number, Mutation>();
  // An address has several deletes at once if it has deposed objects, and each gets one report.
  const unreported = new Map<string, Mutation[]>();
  const begin = (started: Omit<Mutation, 'firstRecord'>): void => {
    const mutation = { ...started, firstRecord: started.lastRecord };
    mutations.push(mutation);
    const key = `${mutation.operation} ${mutation.address}`;
    if (mutation.address !== undefined) unreported.set(key, [...(unreported.get(key) ?? []), mutation]);
    if (mutation.call) byCall.set(mutation.call.call, mutation);
  };

  records.forEach((record, lastRecord) => {
    if (record.type === 'CallStarted' && isMutation(record.operation)) {
      begin({
        operation: record.operation,
        address: record.address,
        call: record,
        outcome: 'pending',
        lastRecord,
      });
    } else if (record.type === 'EngineReported' && record.event === 'provision_start') {
      const create = unreported.get(`create ${record.address}`)?.[0];
      if (create) create.reachedProvisioner = true;
    } else if (record.type === 'EngineReported' && isObjectChange(record.action)) {
      const { action: operation = '', address, event } = record;
      if (event === 'apply_start' && !tapSees(address))
        begin({ operation, address, outcome: 'pending', lastRecord });
      const isEnd = event === 'apply_complete' || event === 'apply_errored';
      const mutation = isEnd ? unreported.get(`${operation} ${address}`)?.shift() : undefined;
      if (mutation) {
        Object.assign(mutation, { report: record, lastRecord });
        if (!mutation.call) mutation.outcome = event === 'apply_complete' ? 'succeeded' : 'failed';
      }
    } else if (record.type === 'AttemptFailed' || record.type === 'AttemptStarted') {
      const mutation = byCall.get(record.call);
      // A wait's poll is recorded under the mutation's number, and may fail after the wait is over.
      const isPoll = record.type === 'AttemptFailed' && record.operation === 'read';
      if (mutation && !isPoll) Object.assign(mutation, betweenAttempts(record), { lastRecord });
    } else if (
      record.type === 'CallSucceeded' ||
      record.type === 'CallFailed' ||
      record.type === 'WaitStarted'
    ) {
      const mutation = byCall.get(record.call);
      const outcome = outcomeOf(record);
      // Losing the provider during a wait does not take back the answer that it gave.
      if (mutation && outcome !== 'pending') Object.assign(mutation, { outcome, answer: record, lastRecord });
    }
  });
  return mutations.filter((mutation) => mutation.outcome !== 'not-sent');
}

/** `mutationsOf`, with each object's provider taken from the plan's JSON. */
export function mutationsIn(
  records: readonly RunRecord[],
  plan: Plan | undefined,
  tapped: boolean,
): Mutation[] {
  const sources = new Map(plan?.changes.map(({ address, provider }) => [address, provider]));
  return mutationsOf(
    records,
    seenByTap(records, tapped, (address) => sources.get(address)),
  );
}

/** No attempt is sent before its record is on the server, so until then the last failure stands. */
function betweenAttempts(record: AttemptFailed | AttemptStarted): Pick<Mutation, 'outcome' | 'answer'> {
  return record.type === 'AttemptFailed'
    ? { outcome: 'failed', answer: record }
    : { outcome: 'pending', answer: undefined };
}

function outcomeOf(
  record: Extract<RunRecord, { type: 'CallSucceeded' | 'CallFailed' | 'WaitStarted' }>,
): Mutation['outcome'] {
  if (record.type === 'CallFailed') return FAILURE_OUTCOMES[record.reason];
  return record.type === 'WaitStarted' ? 'waiting' : 'succeeded';
}
