import type { StreamFormat, Upcaster } from '#core';
import type { RunEvent } from './events.js';

function describeRunEvent(event: RunEvent): object {
  switch (event.type) {
    case 'RunStarted':
    case 'RunContinued': {
      const { command, engine, git, ciUrl, resumes } = event.data;
      return { command, engine: engine.name, commit: git?.commit, branch: git?.branch, ciUrl, resumes };
    }
    case 'RecordsStored':
      return { first: event.data.first, count: event.data.count };
    case 'ArtifactStored':
      return { kind: event.data.kind, changes: event.data.changes };
    case 'PlanRecorded': {
      const { mode, refreshed, unread, version, targeting } = event.data;
      return { mode, refreshed, unread, version, targeted: targeting !== undefined };
    }
    case 'ApplyStarted':
    case 'RunApproved':
    case 'RunRejected':
    case 'ProtectionOverridden':
      return {};
    case 'ApplyCleared': {
      const { how, run, approvers } = event.data;
      return { how, run, approvers: approvers.map(({ actor }) => actor) };
    }
    case 'RunSettled':
      return { how: event.data.how };
    case 'ApprovalSpent':
    case 'RunResumed':
    case 'PlanApproved':
    case 'CallStarted':
    case 'CallSucceeded':
    case 'CallFailed':
    case 'AttemptFailed':
    case 'WaitPolled':
    case 'WaitTimedOut':
    case 'ObjectsRead':
    case 'RunHeartbeat':
    case 'RunSucceeded':
    case 'RunFailed':
    case 'RunSealed':
      return event.data;
  }
}

const ROUTINE: readonly RunEvent['type'][] = [
  'RunStarted',
  'ArtifactStored',
  'PlanRecorded',
  'RunHeartbeat',
  'RunSucceeded',
];

function isRoutine({ type, data }: RunEvent): boolean {
  return type === 'RecordsStored' ? 'recipe' in data.payload : ROUTINE.includes(type);
}

/** Format 2 only adds: payloads with a recipe, and appends without a head. An older server must refuse those by name. */
const FROM_FORMAT_1: Upcaster = {
  // Format 1 did not write what a run showed of its schemas to their stream.
  event: (event) =>
    event.type === 'RunStarted' ? { ...event, data: { ...event.data, hasUnsharedSchemas: true } } : event,
};

export const runFormat: StreamFormat = {
  category: 'run',
  upcasters: [FROM_FORMAT_1],
  packs: isRoutine,
  describe: describeRunEvent,
};
