import type {
  ImportOutcome,
  Page,
  RejectedWrite,
  StateOverview,
  StateSummary,
  VersionSummary,
} from '#contract';
import { parseTime, type Principal } from '#core';
import { importState } from '#ledger';
import {
  exportRejectedWrite,
  exportVersion,
  listRejectedWrites,
  listStates,
  listVersions,
  overview,
  requireState,
  versionWithDigest,
  type Paging,
  type StateRequest,
} from '#projections';
import { defineCommand, defineQuery } from '../messages.js';
import type { ImportDto, ListStatesDto } from './states.dto.js';

export const ListStates = defineQuery(
  ({ models }, caller: Principal, query: ListStatesDto): Promise<Page<StateSummary>> =>
    listStates(models, caller, query),
);

export const GetOverview = defineQuery(
  ({ models }, caller: Principal, paging: Paging): Promise<Page<StateOverview>> =>
    overview(models, caller, paging),
);

export const GetState = defineQuery(async ({ models }, request: StateRequest): Promise<StateSummary> =>
  requireState(await models.current(), request),
);

export const ListVersions = defineQuery(
  ({ models }, request: StateRequest, paging: Paging): Promise<Page<VersionSummary>> =>
    listVersions(models, request, paging),
);

export const ExportVersion = defineQuery(({ models }, request: StateRequest, at?: string): Promise<Buffer> =>
  exportVersion(models, request, at),
);

export const ListRejectedWrites = defineQuery(
  ({ models }, request: StateRequest, paging: Paging): Promise<Page<RejectedWrite>> =>
    listRejectedWrites(models, request, paging),
);

export const ExportRejectedWrite = defineQuery(
  ({ models }, request: StateRequest, number: number): Promise<Buffer> =>
    exportRejectedWrite(models, request, number),
);

export const ImportState = defineCommand(
  ({ ledger, models }, request: StateRequest, file: Buffer, query: ImportDto): Promise<ImportOutcome> => {
    const { state, caller } = request;
    const { batch, replace = false, more = false } = query;
    const time = query.time === undefined ? undefined : parseTime(query.time, ledger.clock());
    return importState(ledger, state, caller, { file, time, batch, replace, more }, (digest) =>
      versionWithDigest(models, state, digest),
    );
  },
);
