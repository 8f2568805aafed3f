import type { Page, SecretPlace, SecretSummary } from '#contract';
import type { Principal } from '#core';
import {
  findRecordedRun,
  listSecrets,
  pageOfList,
  SECRETS_REACTOR,
  unwrittenSecrets,
  type Paging,
  type StateRequest,
} from '#projections';
import { defineQuery } from '../messages.js';
import type { SecretsDto } from './secrets.dto.js';

export const ListSecrets = defineQuery(
  async ({ models, reactors }, request: StateRequest, query: SecretsDto): Promise<Page<SecretSummary>> => {
    await reactors.catchUp(SECRETS_REACTOR);
    return listSecrets(models, request, query);
  },
);

export const ListUnwrittenSecrets = defineQuery(
  async (
    { models, reactors },
    caller: Principal,
    runId: string,
    paging: Paging,
  ): Promise<Page<SecretPlace>> => {
    const run = await findRecordedRun(models, caller, runId);
    await reactors.catchUp(SECRETS_REACTOR);
    return pageOfList(await unwrittenSecrets(models, run), paging);
  },
);
