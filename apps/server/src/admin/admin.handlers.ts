import type { Readable } from 'node:stream';
import type { PurgeReport, RotationReport } from '#contract';
import type { Principal } from '#core';
import { backUp, purgeState, rotateMasterKey } from '#ledger';
import type { StateRequest } from '#projections';
import { defineCommand, defineQuery } from '../messages.js';

export const Backup = defineQuery(({ ledger }): Promise<Readable> => Promise.resolve(backUp(ledger)));

export const RotateMasterKey = defineCommand(
  async ({ ledger }, caller: Principal): Promise<RotationReport> => {
    return { rewrapped: await rotateMasterKey(ledger, caller) };
  },
);

export const PurgeState = defineCommand(
  async ({ ledger, models }, { state, caller }: StateRequest): Promise<PurgeReport> => {
    const versions = await purgeState(ledger, state, caller);
    // A server that the CLI started for this command would otherwise stop with the rows still there.
    await models.current();
    return { state, versions };
  },
);
