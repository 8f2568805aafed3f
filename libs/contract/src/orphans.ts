import type { Orphan } from '../../terraform/src/graph/model.js';
import type { EditTerms } from './edits.js';

/** The latest recorded plan that covered everything or, if there is none, the latest targeted one. */
export interface OrphanSource {
  readonly runId: string;
  readonly time: string;
  readonly targeted: boolean;
  /** Something other than recorded runs and the removal of orphans has changed the state since. */
  readonly outOfDate: boolean;
}

export interface OrphansQuery {
  readonly target?: readonly string[];
}

export interface OrphanList {
  /** The state's newest version. */
  readonly version: number;
  readonly plan: OrphanSource;
  readonly orphans: readonly Orphan[];
}

export interface ForgetOrphans extends OrphansQuery, EditTerms {
  /** Only orphans of this mode. */
  readonly mode?: Orphan['mode'];
}
