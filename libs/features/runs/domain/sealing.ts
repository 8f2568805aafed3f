import { LedgerError } from '#core';
import type { RunEvent } from './events.js';
import { runStatus, type RunHead } from './head.js';

export interface Seal {
  readonly now: Date;
  readonly force: boolean;
  /** The revision that a preview would have now, and the one that was previewed. */
  readonly revision: number;
  readonly previewed?: number;
}

export function decideSeal(head: RunHead, { now, force, revision, previewed }: Seal): RunEvent[] {
  if (!force && runStatus(head, now) === 'running') {
    const leaseSeconds = Math.ceil(head.job.leaseMs / 1000);
    throw new LedgerError(
      'conflict',
      'run_alive',
      `The run is alive: it was last heard at ${head.lastSeenAt}.`,
      {
        remedy: `Wait until it has been silent for ${leaseSeconds} s or, if you know that it is dead, pass --force.`,
      },
    );
  }
  requireAsPreviewed(revision, previewed);
  return head.sealed ? [] : [{ type: 'RunSealed', data: {} }];
}

export function requireAsPreviewed(revision: number, previewed: number | undefined): void {
  if (previewed === undefined || previewed === revision) return;
  throw new LedgerError(
    'conflict',
    'run_moved_on',
    'The run or its state has changed since the preview, so nothing was recovered.',
    { remedy: 'Preview the recovery again.' },
  );
}
