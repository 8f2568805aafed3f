import type { EditOutcome, RollbackOutcome, RollbackPreview, RollbackRequest, TaintRequest } from '#contract';
import { rollBack, setTaint } from '#ledger';
import { findVersion, previewRollback, requireState, selectObjects, type StateRequest } from '#projections';
import { defineCommand, defineQuery } from '../messages.js';

export const SetTaint = defineCommand(
  async (
    { ledger, models },
    request: StateRequest,
    operation: 'taint' | 'untaint',
    body: TaintRequest,
  ): Promise<EditOutcome> => {
    requireState(await models.current(), request);
    return setTaint(ledger, request.state, request.caller, {
      operation,
      select: (entries) => selectObjects(entries, body.target),
      reason: body.reason || `${operation} ${body.target.join(' ')}`,
      expectedVersion: body.expectedVersion,
    });
  },
);

export const PreviewRollback = defineQuery(
  ({ models }, request: StateRequest, version: number): Promise<RollbackPreview> =>
    previewRollback(models, request, version),
);

export const RollBack = defineCommand(
  async ({ ledger, models }, request: StateRequest, body: RollbackRequest): Promise<RollbackOutcome> => {
    const old = await findVersion(models, request, String(body.version));
    return rollBack(ledger, request.state, request.caller, old, {
      reason: body.reason || `rollback to version ${old.version}`,
      expectedVersion: body.expectedVersion,
    });
  },
);
