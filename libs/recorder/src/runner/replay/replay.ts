import type { LedgerClient } from '#client';
import { hasCode } from '#core';
import { foldRecording, PlannedRun } from '#recording';
import { BUILT_IN_PROVIDER, StateDraft } from '#terraform';
import { Janitor } from '../../tap/janitor.js';
import { applyRecords, ranToTheEnd, type RecordedApply } from '../recorded-apply.js';
import { RecordedAnswers } from './answers.js';
import { compareDiagnostics, type DiagnosticsComparison } from './compare-diagnostics.js';
import { stateDifferences, type StateDifference } from './compare.js';
import {
  applyOffline,
  unrecordedVariables,
  type OfflineApply,
  type OfflineResult,
  type ReplaySettings,
} from './offline-apply.js';
import { cannotReplay, provisionerFailures } from './offline-plan.js';

/** What a replay found. It holds nothing that a reader of the run could not see. */
export interface ReplayReport {
  readonly run: string;
  /** Whether both the diagnostics and the final state were reproduced. */
  readonly reproduced: boolean;
  readonly approximate: boolean;
  /** Why it is approximate. */
  readonly reasons: readonly string[];
  readonly diagnostics: DiagnosticsComparison;
  readonly state: { readonly reproduced: boolean; readonly differences: readonly StateDifference[] };
  /** The objects whose provisioners ran in the run. None runs in a replay. */
  readonly skippedProvisioners: readonly string[];
  /** What `file()` and its like did not find. */
  readonly missingFiles: readonly string[];
}

const MAX_NAMED = 5;
const MISSING_FILE = /no\s+file\s+exists\s+at\s+"([^"]+)"|: open (\S+): no such file/;

function named(names: Iterable<string>): string {
  const all = [...names].sort();
  return (
    all.slice(0, MAX_NAMED).join(', ') + (all.length > MAX_NAMED ? ` and ${all.length - MAX_NAMED} more` : '')
  );
}

function prepare(apply: RecordedApply): OfflineApply {
  const { run, file, plan, records } = apply;
  if (run.status === 'running') throw cannotReplay('it has not ended');
  if (!file) throw cannotReplay('OpenTofu encrypted its plan or its state, so no plan file is kept');
  const answers = new RecordedAnswers(applyRecords(apply));
  const unseen = plan.changes.find(
    ({ provider }) => provider !== BUILT_IN_PROVIDER && !answers.hasSchema(provider),
  );
  if (unseen) throw cannotReplay(`its apply's calls to ${unseen.provider} were not recorded`);
  return { apply, file, answers, failures: provisionerFailures(records) };
}

/** The last version that the run's engine saved, if it is the whole outcome and can be read. */
async function savedState({ states }: LedgerClient, apply: RecordedApply): Promise<StateDraft | undefined> {
  const version = apply.run.versions.at(-1);
  if (version === undefined || !ranToTheEnd(apply)) return undefined;
  const bytes = await states.export(apply.run.state, { at: String(version) });
  try {
    return StateDraft.parse(Buffer.from(bytes));
  } catch (error) {
    if (hasCode(error, 'unrecoverable_state')) return undefined;
    throw error;
  }
}

function reasonsOf(offline: OfflineApply): string[] {
  const { apply, answers, failures } = offline;
  const variables = unrecordedVariables(offline);
  const [simulated, others] = [true, false].map((flag) =>
    failures.filter(({ isSimulated }) => isSimulated === flag).map(({ address }) => address),
  );
  return [
    !ranToTheEnd(apply) &&
      'The run was cut short, so only the objects that its records tell of are compared.',
    simulated?.length &&
      `A provisioner of ${named(simulated)} failed. An error stood in for it, so its own message is not compared.`,
    others?.length &&
      `A provisioner of ${named(others)} failed, which cannot be repeated without running it.`,
    answers.inexact.size &&
      `Other values were sent for ${named(answers.inexact)}, as happens with timestamp(), uuid() or a changed file, and got the recorded answers.`,
    answers.unanswered.size && `The recording has no answer for ${named(answers.unanswered)}.`,
    answers.unsent.length && `The replay did not come to the run's changes to ${named(answers.unsent)}.`,
    (answers.usedStandIns || variables.length) &&
      `Ephemeral values are never recorded, so others stood in for them.${variables.length > 0 ? ` Choose one for ${named(variables)} with --var.` : ''}`,
  ].filter((reason) => typeof reason === 'string');
}

function reportOn(offline: OfflineApply, result: OfflineResult, saved: StateDraft | undefined): ReplayReport {
  const { run, records, tapped, plan } = offline.apply;
  const expected = saved ?? foldRecording({ plan: new PlannedRun(offline.file), tapped, records }).state;
  // No record tells whether a run that was cut short had got to a `removed` block.
  for (const { address } of saved ? [] : plan.changes.filter(({ action }) => action === 'forget'))
    for (const state of [expected, result.state]) state.set(address, []);
  const ignored = {
    onlyObjects: !saved,
    dependencies: plan.resources.some(({ provisioners }) => provisioners.length > 0),
  };
  const strict = stateDifferences(expected, result.state, { onlyObjects: !saved });
  const apart = stateDifferences(expected, result.state, ignored);
  const differences = stateDifferences(expected, result.state, { ...ignored, generated: true });
  const differs = (a: StateDifference[], b: StateDifference[]): boolean =>
    JSON.stringify(a) !== JSON.stringify(b);
  const { isExact, ...diagnostics } = compareDiagnostics(offline.apply, result.diagnostics);
  const reasons = [
    ...reasonsOf(offline),
    ...(differs(strict, apart)
      ? ['Dependencies are not compared, since those of provisioners are left out.']
      : []),
    ...(differs(apart, differences) || !isExact
      ? [
          'The engine makes new terraform_data ids, deposed keys, UUIDs and times each run, so those are not compared.',
        ]
      : []),
  ];
  const provisioned = records.flatMap((record) =>
    record.type === 'EngineReported' && record.event === 'provision_start' ? [record.address] : [],
  );
  const missingFiles = result.diagnostics
    .filter(
      ({ summary }) =>
        !diagnostics.reproduced && /^(Invalid function argument|Error in function call)$/.test(summary),
    )
    .flatMap(({ detail = '' }) => MISSING_FILE.exec(detail)?.slice(1).filter(Boolean) ?? []);
  return {
    run: run.id,
    reproduced: diagnostics.reproduced && differences.length === 0,
    approximate: reasons.length > 0,
    reasons,
    diagnostics,
    state: { reproduced: differences.length === 0, differences },
    skippedProvisioners: [...new Set(provisioned)].sort(),
    missingFiles: [...new Set(missingFiles)].sort(),
  };
}

/** Runs the real engine on a run's plan against its recording, and compares the outcome with the run's. */
export async function replay(
  settings: ReplaySettings,
  client: LedgerClient,
  apply: RecordedApply,
): Promise<ReplayReport> {
  const offline = prepare(apply);
  const saved = await savedState(client, apply);
  const janitor = new Janitor();
  try {
    return reportOn(offline, await applyOffline(settings, janitor, offline), saved);
  } finally {
    await janitor.close();
  }
}
