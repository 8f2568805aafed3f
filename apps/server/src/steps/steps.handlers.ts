import type { Page, RawRecording, RunAttempt, RunStep, StepObject } from '#contract';
import type { Principal } from '#core';
import { findRecordedRun, listAttempts, listStepObjects, listSteps } from '#projections';
import type { RevealingPageDto } from '../http/validation.js';
import { defineQuery } from '../messages.js';
import type { StepDto } from './steps.dto.js';

export const ListSteps = defineQuery(
  ({ models }, caller: Principal, id: string, query: RevealingPageDto): Promise<Page<RunStep>> =>
    listSteps(models, caller, id, query),
);

export const ListStepObjects = defineQuery(
  ({ models }, caller: Principal, step: StepDto, query: RevealingPageDto): Promise<Page<StepObject>> =>
    listStepObjects(models, caller, step, query),
);

export const ListAttempts = defineQuery(
  ({ models }, caller: Principal, id: string, query: RevealingPageDto): Promise<Page<RunAttempt>> =>
    listAttempts(models, caller, id, query),
);

export const ReadRecording = defineQuery(
  async ({ ledger, models }, caller: Principal, id: string): Promise<RawRecording> => {
    const run = await findRecordedRun(models, caller, id);
    const { records } = await ledger.runs.history(run);
    await ledger.states.recordRawRead(run.head.state, caller, { via: 'recording', run: run.id });
    return { records };
  },
);
