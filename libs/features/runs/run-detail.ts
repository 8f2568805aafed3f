import { mapPage, pageOfList, type Paging } from '#bus';
import {
  REDACTED,
  type Page,
  type RunApproval,
  type RunChange,
  type RunDetail,
  type RunJob,
  type RunPlan,
} from '#contract';
import type { Diagnostic, RunContext } from '#recording';
import { diffThrough, type Reader, type Shown } from '#redaction';
import type { Ledger } from '#store';
import { printFieldPath, reportedCycle, type ResourceChange } from '#terraform';
import { listEffects } from './effects.js';
import { findRun } from './list-runs.js';
import { runsOf } from './run-streams.js';
import { RunView } from './run-view.js';

const MAX_DIAGNOSTICS = 500;

export async function showRun(reader: Reader, query: { readonly id: string }): Promise<RunDetail> {
  const summary = findRun(reader, query.id);
  if (!summary.recorded) return { ...summary, jobs: [], diagnostics: [], cycles: [], callCount: 0 };
  const view = await RunView.open(reader, summary.id);
  const { run } = view;
  const diagnostics = diagnosticsOf(view, run.head.job.tapped);
  return {
    ...summary,
    jobs: await reader.inspect((ledger) => jobsOf(ledger, view)),
    plan: planOf(view),
    approval: await reader.inspect((ledger) => approvalOf(ledger, summary.state, view.events)),
    diagnostics,
    cycles: diagnostics
      .map(({ summary }) => reportedCycle(summary))
      .filter((members) => members !== undefined),
    callCount: view.records.filter(({ type }) => type === 'CallStarted').length,
    exitCode: run.head.ending?.exitCode,
  };
}

/** A run can only name one that began before it, so the chain ends. */
async function approvalOf(
  ledger: Ledger,
  state: string,
  events: RunView['events'],
): Promise<RunApproval | undefined> {
  const event = events.findLast((candidate) => candidate.type === 'PlanApproved');
  if (!event) return undefined;
  const own = { actor: event.actor, time: event.time, how: event.data.how };
  const resumes = events.find((candidate) => candidate.type === 'RunStarted')?.data.resumes;
  const earlier = own.how === 'resumed' && resumes ? await runsOf(ledger).find(resumes) : undefined;
  if (earlier?.head.state !== state) return own;
  const approval = await approvalOf(ledger, state, (await runsOf(ledger).history(earlier)).events);
  return { ...own, original: approval && (approval.original ?? { ...approval, run: earlier.id }) };
}

async function jobsOf(ledger: Ledger, view: RunView): Promise<RunJob[]> {
  const jobs: RunJob[] = [];
  for (const event of view.events) {
    if (event.type !== 'RunStarted' && event.type !== 'RunContinued') continue;
    const context = JSON.parse((await ledger.vaults.get(event.data.context)).toString()) as RunContext;
    jobs.push({
      ...context,
      args: context.args.map((arg) => view.redactor.text(arg)),
      actor: event.actor,
      startedAt: event.time,
    });
  }
  return jobs;
}

function planOf({ events, records, plan }: RunView): RunPlan | undefined {
  const event = events.findLast((candidate) => candidate.type === 'PlanRecorded');
  const record = records.findLast((candidate) => candidate.type === 'PlanRecorded');
  if (!event || !record) return undefined;
  const { mode, refreshed, targets, excludes = [] } = record;
  const { version } = event.data;
  return {
    mode,
    refreshed,
    targets,
    excludes,
    version,
    errored: plan?.errored ?? true,
    ...listEffects(plan),
  };
}

/** The engine keeps secrets out of its own diagnostics, but repeats what a provider says as it is. */
function diagnosticsOf(view: RunView, tapped: boolean): Diagnostic[] {
  const unsafe = new Set<string>();
  const validations = new Set<number>();
  for (const record of view.knowsVariables ? [] : view.records) {
    // Validation runs before variables have values.
    if (record.type === 'CallStarted' && record.method.startsWith('Validate')) validations.add(record.call);
    if (!('diagnostics' in record) || validations.has(record.call)) continue;
    for (const { summary } of record.diagnostics ?? []) unsafe.add(squeezed(summary));
  }
  return view.records
    .filter((record) => record.type === 'EngineDiagnosed')
    .slice(0, MAX_DIAGNOSTICS)
    .map(({ diagnostic }) => {
      // Without the tap, whatever is about a resource or a provider may be the provider's own words.
      const isUnheard = !tapped && !view.knowsVariables && diagnostic.address !== undefined;
      const isUnsafe =
        isUnheard || [...unsafe].some((summary) => summary.startsWith(squeezed(diagnostic.summary)));
      return view.diagnostic(isUnsafe ? { ...diagnostic, summary: REDACTED, detail: undefined } : diagnostic);
    });
}

/** The engine wraps and indents what it prints. */
function squeezed(text: string): string {
  return text.replace(/\s+/g, '');
}

export async function listChanges(
  reader: Reader,
  query: Paging & { readonly id: string },
): Promise<Page<Shown<RunChange>>> {
  const view = await RunView.open(reader, query.id);
  const changes = (view.plan?.changes ?? []).filter(
    ({ action, movedFrom, importing }) =>
      action !== 'no-op' || movedFrom !== undefined || importing !== undefined,
  );
  return mapPage(pageOfList(changes, query), (change) => changeView(view, change));
}

function changeView({ redactor }: RunView, change: ResourceChange): Shown<RunChange> {
  const { address, deposed, action, reason, createBeforeDestroy, movedFrom, type } = change;
  const before = { type, value: change.before, marks: change.beforeSensitive };
  const after = { type, value: change.after, marks: change.afterSensitive };
  const unknown = change.unknown.map((path) => redactor.text(printFieldPath(path)));
  const [from, to] = [before, after].map((side) => (side.value === null ? undefined : side));
  return {
    ...{ address, deposed, action, reason, createBeforeDestroy, movedFrom },
    replacePaths: change.replacePaths.map((path) => redactor.text(printFieldPath(path))),
    importing: change.importing !== undefined,
    before: redactor.value(before),
    after: redactor.value(after),
    fields: diffThrough(redactor, from, to).filter(
      (field) => !unknown.includes(field.path) && (field.before ?? field.after ?? null) !== null,
    ),
    unknown,
  };
}
