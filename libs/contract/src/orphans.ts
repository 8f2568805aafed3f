import type { Orphan } from '../../terraform/src/graph/model.js';
import type { Transport } from './client/transport.js';
import { EDIT_TERMS, TARGETS } from './declaring/common-fields.js';
import { oneOf, optional, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import type { EditOutcome, EditTerms } from './edits.js';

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

export const orphanOperations = {
  listOrphans: operation('GET /states/:state/orphans', {
    summary: 'The objects that the configuration no longer has, by the latest recorded plan',
    needs: 'query',
    query: TARGETS satisfies FieldsOf<OrphansQuery>,
    result: returns.json<OrphanList>('OrphanList'),
  }),
  forgetOrphans: operation('POST /states/:state/orphans/forget', {
    summary: 'Drop orphans from the state without destroying them',
    needs: 'write',
    body: {
      ...EDIT_TERMS,
      ...TARGETS,
      mode: optional(oneOf('Only orphans of this mode.', ['managed', 'data'])),
    } satisfies FieldsOf<ForgetOrphans>,
    result: returns.json<EditOutcome>('EditOutcome'),
  }),
};

export class OrphansApi {
  constructor(private readonly transport: Transport) {}

  /** Fails with `no_recorded_plan` when there is nothing to go by. */
  list(state: string, query: OrphansQuery = {}): Promise<OrphanList> {
    return this.transport.call(orphanOperations.listOrphans, { ...query, state });
  }

  /** Drops orphans from the state, and destroys nothing. */
  forget(state: string, body: ForgetOrphans = {}): Promise<EditOutcome> {
    return this.transport.call(orphanOperations.forgetOrphans, { ...body, state });
  }
}
