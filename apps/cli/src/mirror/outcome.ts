import type { ListedVersion } from '#contract';

/** A version of the backend's that is not in the ledger. */
export interface LeftOut extends ListedVersion {
  readonly code: string;
  readonly reason: string;
}

/** What copying one history did. It is filled as the work goes, so that it outlasts a failure. */
export interface Tally {
  added: number;
  /** The ledger had these already, from a recorded run or as a repeat. */
  known: number;
  readonly leftOut: LeftOut[];
  readonly warnings: string[];
}

/** What became of one object or file. */
export interface Outcome extends Readonly<Tally> {
  readonly location: string;
  readonly state?: string;
  /**
   * `current`: the ledger has what the backend holds. `pending`: with --dry-run, it does not yet. `missing`: it was
   * mirrored, and the source no longer lists it. `skipped` lasts until somebody acts; `failed` is tried again.
   */
  readonly status: 'current' | 'pending' | 'migrated' | 'missing' | 'skipped' | 'failed';
  /** The state's newest version. */
  readonly version?: number;
  /** With --dry-run, how many versions would be read. */
  readonly pending?: number;
  /** The backend holds no state there any more. */
  readonly deleted?: true;
  readonly code?: string;
  readonly reason?: string;
  readonly remedy?: string;
}

export const emptyTally = (): Tally => ({ added: 0, known: 0, leftOut: [], warnings: [] });

export const isNoState = ({ state, status }: Outcome): boolean => status === 'skipped' && state === undefined;

export function hasNews({ status, added, known, leftOut, warnings }: Outcome): boolean {
  return status !== 'current' || added + known + leftOut.length + warnings.length > 0;
}
