import type { StreamFormat } from '#core';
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
      const { mode, refreshed, version, targeting } = event.data;
      return { mode, refreshed, version, targeted: targeting !== undefined };
    }
    case 'ApplyStarted':
      return {};
    case 'RunSettled':
      return { how: event.data.how };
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

export const runFormat: StreamFormat = { category: 'run', describe: describeRunEvent };
