import type { DriftFinding, Page } from '#contract';
import { DRIFT_REACTOR, listDrift, type StateRequest } from '#projections';
import { defineQuery } from '../messages.js';
import type { DriftDto } from './drift.dto.js';

export const ListDrift = defineQuery(
  async ({ models, reactors }, request: StateRequest, query: DriftDto): Promise<Page<DriftFinding>> => {
    await reactors.catchUp(DRIFT_REACTOR);
    return listDrift(models, request, query);
  },
);
