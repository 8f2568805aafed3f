import type { LedgerClient } from '#client';
import type { RunDetail } from '#contract';
import { hasCode, LedgerError } from '#core';
import type { RunRecord } from '#recording';
import { PlanFile, readPlan, type Plan } from '#terraform';

const KILLED_EXIT_CODES = 128;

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

/** Without our own reads, which the engine will not ask for again. */
export function applyRecords({ records }: RecordedApply): readonly RunRecord[] {
  const ours = new Set(
    records.flatMap((record) =>
      record.type === 'CallStarted' && record.operation === 'read-back' ? record.call : [],
    ),
  );
  return records
    .slice(records.findIndex(({ type }) => type === 'ApplyStarted'))
    .filter((record) => !('call' in record && ours.has(record.call)));
}

/** Whether the engine came to its own end, so that it reported and saved all that it did. */
export function ranToTheEnd({ run }: RecordedApply): boolean {
  return (
    (run.status === 'succeeded' || run.status === 'failed') &&
    !run.needsRecovery &&
    (run.exitCode ?? 0) < KILLED_EXIT_CODES
  );
}
