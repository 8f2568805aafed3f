import type { RunDetail, RunRecord } from '#api';
import type { LedgerClient } from '#client';
import { LedgerError, hasCode } from '#core';
import { PlanFile } from '#recovery';
import { readPlan, type Plan } from '#terraform';

/** A run that got as far as applying. Only `run` is redacted. */
export interface RecordedApply {
  readonly run: RunDetail;
  readonly plan: Plan;
  /** Absent when OpenTofu encrypted it. */
  readonly file: PlanFile | undefined;
  readonly tapped: boolean;
  /** From the run's first. */
  readonly records: readonly RunRecord[];
}

export function requireApplied({ id, approval, resumes }: RunDetail): void {
  if (approval) return;
  throw new LedgerError('conflict', 'not_applied', `Run ${id} recorded no approved apply.`, {
    remedy: resumes
      ? `Use the run that it was to resume: ${resumes}`
      : `See what it did with: tfledger run ${id}`,
  });
}

export async function loadApply({ runs, steps }: LedgerClient, run: RunDetail): Promise<RecordedApply> {
  requireApplied(run);
  const [json, zip, { records }] = await Promise.all([
    runs.artifact(run.id, 'plan-json'),
    runs.artifact(run.id, 'plan-file').catch((error: unknown) => {
      if (!hasCode(error, 'no_artifact')) throw error;
    }),
    steps.recording(run.id),
  ]);
  const plan = readPlan(Buffer.from(json).toString());
  return {
    run,
    plan,
    file: zip ? PlanFile.open(zip) : undefined,
    tapped: run.jobs.at(-1)?.tapped ?? false,
    records,
  };
}
