import type { Transport } from './client/transport.js';
import type { ObjectIdentity } from './common.js';
import { EDIT_TERMS } from './declaring/common-fields.js';
import { listOf, text, wholeNumber, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

export interface EditTerms {
  /** Kept with the version, encrypted. */
  readonly reason?: string;
  /** The version that was previewed. The edit fails with `state_changed` if another has followed it. */
  readonly expectedVersion?: number;
  /** Needed for a mirrored state, which only the engine writes: see `mirrors.exportStaged`. */
  readonly stage?: boolean;
}

export interface TaintRequest extends EditTerms {
  readonly target: readonly string[];
}

export interface EditOutcome {
  /** The current version: a new one, unless `objects` is empty. */
  readonly version: number;
  readonly objects: readonly ObjectIdentity[];
  /** The edit waits under this id for the engine to push it, and `version` is still the old one. */
  readonly staged?: string;
}

export interface RollbackRequest extends EditTerms {
  readonly version: number;
}

/** An object that was replaced since is listed twice: the new one is forgotten and the old one revived. */
export interface RollbackChange extends ObjectIdentity {
  readonly effect: 'forgotten' | 'revived' | 'reverted' | 'moved';
  readonly movedTo?: string;
}

export interface RollbackOutputChange {
  readonly name: string;
  readonly effect: 'removed' | 'restored' | 'reverted';
}

export interface RollbackPreview {
  readonly currentVersion: number;
  /** The last version that can be read. If it is not the current one, what was written since is not among the changes. */
  readonly comparedWith: number;
  readonly changes: readonly RollbackChange[];
  /** Absent from an older server. */
  readonly outputs?: readonly RollbackOutputChange[];
}

export interface RollbackOutcome {
  /** The new version. */
  readonly version: number;
  /** The edit waits under this id for the engine to push it, and `version` is still the old one. */
  readonly staged?: string;
}

const TAINT = {
  ...EDIT_TERMS,
  target: listOf(text('Modules, resources or instances.'), { minItems: 1 }),
} satisfies FieldsOf<TaintRequest>;

const OLD_VERSION = { version: wholeNumber('The version to go back to.') };

export const editOperations = {
  taint: operation('POST /states/:state/taint', {
    summary: 'Mark objects to be replaced by the next apply',
    needs: 'write',
    body: TAINT,
    result: returns.json<EditOutcome>('EditOutcome'),
  }),
  untaint: operation('POST /states/:state/untaint', {
    summary: 'Take that mark away',
    needs: 'write',
    body: TAINT,
    result: returns.json<EditOutcome>('EditOutcome'),
  }),
  previewRollback: operation('GET /states/:state/rollback', {
    summary: 'What going back to a version would forget and revive',
    needs: 'query',
    query: OLD_VERSION,
    result: returns.json<RollbackPreview>('RollbackPreview'),
  }),
  rollBack: operation('POST /states/:state/rollback', {
    summary: 'Append an old version as the newest',
    needs: 'write',
    body: { ...EDIT_TERMS, ...OLD_VERSION } satisfies FieldsOf<RollbackRequest>,
    result: returns.json<RollbackOutcome>('RollbackOutcome'),
  }),
};

export class EditsApi {
  constructor(private readonly transport: Transport) {}

  taint(state: string, body: TaintRequest): Promise<EditOutcome> {
    return this.transport.call(editOperations.taint, { ...body, state });
  }

  untaint(state: string, body: TaintRequest): Promise<EditOutcome> {
    return this.transport.call(editOperations.untaint, { ...body, state });
  }

  previewRollback(state: string, version: number): Promise<RollbackPreview> {
    return this.transport.call(editOperations.previewRollback, { state, version });
  }

  rollback(state: string, body: RollbackRequest): Promise<RollbackOutcome> {
    return this.transport.call(editOperations.rollBack, { ...body, state });
  }
}
