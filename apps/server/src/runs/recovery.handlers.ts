import type { BatchReceipt, KeptRecovery, Page, RecoverRun, RecoveryReport, UnrecoveredRun } from '#contract';
import type { Principal } from '#core';
import { previewRecovery, recoverRun, uploadSpool } from '#ledger';
import {
  findRecordedRun,
  listRecoveries,
  listUnrecoveredRuns,
  reportRecovery,
  type Paging,
} from '#projections';
import { defineCommand, defineQuery } from '../messages.js';

export const ListUnrecoveredRuns = defineQuery(
  async ({ models }, state: string): Promise<Page<UnrecoveredRun>> => {
    return { items: await listUnrecoveredRuns(models, state), nextCursor: null };
  },
);

export const PreviewRecovery = defineQuery(
  async ({ ledger, models }, caller: Principal, id: string): Promise<RecoveryReport> => {
    const run = await findRecordedRun(models, caller, id);
    return reportRecovery(models, caller, await previewRecovery(ledger, run));
  },
);

export const ListRecoveries = defineQuery(
  async ({ models }, caller: Principal, id: string, paging: Paging): Promise<Page<KeptRecovery>> =>
    listRecoveries(models, caller, await findRecordedRun(models, caller, id), paging),
);

export const Recover = defineCommand(
  async ({ ledger, models }, caller: Principal, id: string, request: RecoverRun): Promise<RecoveryReport> => {
    const run = await findRecordedRun(models, caller, id);
    return reportRecovery(models, caller, await recoverRun(ledger, caller, run, request));
  },
);

export const UploadSpool = defineCommand(
  async ({ ledger, models }, caller: Principal, id: string, spool: Buffer): Promise<BatchReceipt> =>
    uploadSpool(ledger, caller, await findRecordedRun(models, caller, id), spool),
);
