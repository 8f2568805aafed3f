import type { LogEvent, LogQuery, Page, RebuildReport, VerifyQuery, VerifyReport } from '#contract';
import type { Principal } from '#core';
import { statesWithLostKeys } from '#ledger';
import { listEvents, type LogPaging } from '#projections';
import { parseCheckpoint } from '#store';
import { defineCommand, defineQuery } from '../messages.js';
import { verifyLog } from './verify-log.js';

export const ListEvents = defineQuery(
  ({ models }, caller: Principal, query: LogQuery & LogPaging): Promise<Page<LogEvent>> =>
    listEvents(models, caller, query),
);

export const Verify = defineQuery(async ({ ledger }, { checkpoint }: VerifyQuery): Promise<VerifyReport> => {
  const earlier = checkpoint === undefined ? undefined : parseCheckpoint(checkpoint);
  const report = await verifyLog(ledger.store, ledger.keyring.chainKey, earlier);
  if (!report.ok) return report;
  const faults = await statesWithLostKeys(ledger);
  return { ...report, ok: faults.length === 0, faults };
});

export const Rebuild = defineCommand(async ({ models }): Promise<RebuildReport> => {
  return { events: await models.rebuild() };
});
