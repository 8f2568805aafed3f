import type { RunSummary } from './runs.js';
import type { StateSummary } from './states.js';

export const OVERDUE_SECRET_DAYS = 90;
export const RECENT_REFUSAL_DAYS = 7;

/** `GET /api/v1/overview`: a state, and how much in it needs attention. */
export interface StateOverview extends StateSummary {
  readonly lastRun?: RunSummary;
  /** The newest apply or destroy, which later plans and drift checks do not hide. */
  readonly lastApply?: RunSummary;
  /** The newest of its runs that needs recovery. */
  readonly stoppedRun?: RunSummary;
  /** Writes that were refused in the last 7 days. */
  readonly refusedWrites: number;
  readonly tainted: number;
  readonly orphans: number;
  /** Open findings of real drift. */
  readonly drifted: number;
  /** Secrets in use that were last written more than 90 days ago. */
  readonly overdueSecrets: number;
}
