import type { CallQuery, Page, RevealQuery, RunCall, RunChange, RunDetail, RunSummary } from '#contract';
import type { Principal } from '#core';
import { readArtifact } from '#ledger';
import {
  findRecordedRun,
  listCalls,
  listChanges,
  listRuns,
  showRun,
  type Paging,
  type StateRequest,
} from '#projections';
import type { ArtifactKind } from '#recording';
import { defineQuery } from '../messages.js';

export const ListRuns = defineQuery(
  ({ models }, request: StateRequest, paging: Paging): Promise<Page<RunSummary>> =>
    listRuns(models, request, paging),
);

export const ShowRun = defineQuery(
  ({ models }, caller: Principal, id: string, query: RevealQuery): Promise<RunDetail> =>
    showRun(models, caller, id, query),
);

export const ListChanges = defineQuery(
  ({ models }, caller: Principal, id: string, query: RevealQuery & Paging): Promise<Page<RunChange>> =>
    listChanges(models, caller, id, query),
);

export const ListCalls = defineQuery(
  ({ models }, caller: Principal, id: string, query: CallQuery & Paging): Promise<Page<RunCall>> =>
    listCalls(models, caller, id, query),
);

export const ReadArtifact = defineQuery(
  async ({ ledger, models }, caller: Principal, id: string, kind: ArtifactKind): Promise<Buffer> =>
    readArtifact(ledger, caller, await findRecordedRun(models, caller, id), kind),
);
