import type { Aggregate, EventContext, KeyId, PayloadRef } from '#core';
import type { ArtifactKind } from '#recording';
import type { ApplyBase, JobData, RunEnding, RunEvent, Settlement } from './events.js';
import { evolveReview, type ReviewHead } from './review-events.js';

/** Nobody recovers a run that died without a lock or a result, and its token must not last for ever. */
const MAX_SILENCE_MS = 24 * 3_600_000;

/** Far above any parallelism. Past it a call's end is still recorded, but is no event of its own. */
const MAX_OPEN_MUTATIONS = 1000;

/** All that decisions about a run need. It is stored with the events, so it is part of the format. */
export interface RunHead extends ReviewHead {
  readonly state: string;
  readonly key: KeyId;
  /** The job that has the run now. */
  readonly job: Pick<JobData, 'grant' | 'leaseMs' | 'tapped' | 'encryptsState' | 'mirror' | 'version'> & {
    readonly actor: string;
    readonly commit?: string;
  };
  /** A later job took up its saved plan. */
  readonly continued?: true;
  readonly lastSeenAt: string;
  readonly records: number;
  readonly nextCall: number;
  readonly openMutations: readonly number[];
  readonly artifacts: Partial<Record<ArtifactKind, PayloadRef>>;
  readonly base?: ApplyBase;
  /** How many records there were after the last that told of a mutation. */
  readonly mutatedAt: number;
  /** How many records have had their results saved, recovered or dismissed. */
  readonly settledAt: number;
  readonly settlement?: Settlement;
  readonly ending?: RunEnding;
  readonly sealed?: boolean;
}

function jobOf(job: JobData, { actor }: EventContext): RunHead['job'] {
  const { grant, leaseMs, tapped, encryptsState, mirror, version, git } = job;
  return { grant, leaseMs, tapped, encryptsState, mirror, version, actor, commit: git?.commit };
}

function evolveStarted(head: RunHead, event: RunEvent, context: EventContext): RunHead {
  switch (event.type) {
    case 'RunContinued':
      return {
        ...head,
        ...{ job: jobOf(event.data, context), continued: true, clearance: undefined },
        ...{ lastSeenAt: context.time, ending: undefined },
      };
    case 'RunHeartbeat':
      return { ...head, lastSeenAt: context.time };
    case 'RecordsStored': {
      const { first, count, nextCall, mutates, spooled } = event.data;
      const records = first + count;
      const lastSeenAt = spooled || head.sealed ? head.lastSeenAt : context.time;
      return { ...head, records, nextCall, lastSeenAt, mutatedAt: mutates ? records : head.mutatedAt };
    }
    case 'ArtifactStored':
      return { ...head, artifacts: { ...head.artifacts, [event.data.kind]: event.data.payload } };
    case 'ApplyStarted':
      return { ...head, base: event.data };
    case 'CallStarted':
      return { ...head, openMutations: [...head.openMutations, event.data.call].slice(-MAX_OPEN_MUTATIONS) };
    case 'CallSucceeded':
    case 'CallFailed':
      return { ...head, openMutations: head.openMutations.filter((call) => call !== event.data.call) };
    case 'RunSucceeded':
    case 'RunFailed':
      return { ...head, ending: event.data };
    case 'RunSealed':
      return { ...head, sealed: true };
    case 'RunSettled': {
      const { how, records } = event.data;
      const settlement = how === 'saved' ? (head.settlement ?? how) : how;
      return { ...head, settlement, settledAt: Math.max(records, head.settledAt) };
    }
    case 'RunApproved':
    case 'RunRejected':
    case 'ApprovalSpent':
    case 'RunResumed':
    case 'ApplyCleared':
      return { ...head, ...evolveReview(head, event, context) };
    default:
      return head;
  }
}

function evolve(head: RunHead | null, event: RunEvent, context: EventContext): RunHead | null {
  if (event.type !== 'RunStarted') return head && evolveStarted(head, event, context);
  return {
    state: context.state ?? '',
    key: event.data.key,
    job: jobOf(event.data, context),
    lastSeenAt: context.time,
    records: 0,
    nextCall: 1,
    openMutations: [],
    artifacts: {},
    mutatedAt: 0,
    settledAt: 0,
  };
}

export const runAggregate: Aggregate<RunHead | null, RunEvent> = {
  initial: null,
  evolve,
  loading: 'tail',
  // A head is larger than most appends of a plan. An apply waits for its appends, and an ended run is read often.
  omitsHead: (head) => !head?.base && !head?.ending,
};

function silenceMs(head: RunHead, now: Date): number {
  return now.getTime() - Date.parse(head.lastSeenAt);
}

export function runStatus(
  head: RunHead,
  now: Date,
): RunEnding['outcome'] | 'running' | 'interrupted' | 'recovered' | 'dismissed' {
  if (head.settlement === 'recovered' || head.settlement === 'dismissed') return head.settlement;
  if (head.ending) return head.ending.outcome;
  return head.sealed || silenceMs(head, now) > head.job.leaseMs ? 'interrupted' : 'running';
}

/** A fenced run starts nothing. Its token can only deposit a late result or a write, which is rejected. */
export function isFenced(head: RunHead, now: Date): boolean {
  return head.sealed === true || head.ending !== undefined || silenceMs(head, now) > MAX_SILENCE_MS;
}

/** Whether the run may have results that no version holds. */
export function isUnsettled(head: RunHead): boolean {
  return head.mutatedAt > head.settledAt;
}
