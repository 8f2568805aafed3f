import type { RunSummary } from './runs.js';
import type { StateSummary } from './states.js';

/** `GET /api/v1/overview`: a state, and how much in it needs attention. */
export interface StateOverview extends StateSummary {
  readonly lastRun?: RunSummary;
  /** The newest of its recent runs that needs recovery. */
  readonly stoppedRun?: RunSummary;
  readonly tainted: number;
  readonly orphans: number;
}
