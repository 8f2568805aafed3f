import { setTimeout as sleep } from 'node:timers/promises';
import { Option, type Command } from 'commander';
import type {
  CallQuery,
  KeptRecovery,
  Review,
  RunCall,
  RunChange,
  RunDetail,
  RunOutputChange,
} from '#contract';
import { onOlderServer, stringifyJson } from '#core';
import { withLedger } from '../../connection.js';
import { keptRecoveries } from '../../kept-recoveries.js';
import { revealOption, stateCommand, wholeNumber, type StateOptions } from '../../options.js';
import { showDiagnostic } from '../../output/blocks.js';
import { showCall, showCallLine, showCalls } from '../../output/calls.js';
import {
  showChangeHeading,
  showChangeValues,
  showOutputHeading,
  showOutputValues,
} from '../../output/planned-values.js';
import { showKeptRecovery } from '../../output/recovery.js';
import { showPlannedChanges, showRunFacts, showStatus } from '../../output/runs.js';
import { print, printLines, remark, report } from '../../output/terminal.js';
import { loadPlanForReview, reviewOf } from '../../review/load-plan.js';
import { planAsMarkdown } from '../../review/markdown.js';
import { showReview } from '../../review/report.js';
import type { LedgerClient } from '#client';

const FOLLOW_INTERVAL_MS = 500;

interface RunOptions extends StateOptions, Pick<CallQuery, 'address' | 'call' | 'reveal'> {
  readonly all?: boolean;
  readonly follow?: boolean;
  readonly markdown?: boolean;
}

interface ShownRun extends RunDetail {
  readonly plannedChanges: RunChange[];
  readonly plannedOutputs: RunOutputChange[];
  readonly review?: Review;
  readonly calls: RunCall[];
  readonly recoveries: KeptRecovery[];
}

const isNarrowed = ({ address, call }: RunOptions): boolean => address !== undefined || call !== undefined;

function callQuery(options: RunOptions): CallQuery {
  const { address, call, reveal, all, json } = options;
  return { address, call, reveal, notable: !all && !json && !isNarrowed(options) };
}

async function loadRun(client: LedgerClient, id: string, options: RunOptions): Promise<ShownRun> {
  const { runs } = client;
  const { reveal } = options;
  const run = await runs.get(id, { reveal });
  if (!run.recorded) return { ...run, plannedChanges: [], plannedOutputs: [], calls: [], recoveries: [] };
  const [plannedChanges, plannedOutputs, review, calls, recoveries] = await Promise.all([
    runs.changes(run.id, { reveal }).all(),
    runs.outputs(run.id, { reveal }).all().catch(onOlderServer([])),
    reviewOf(client, run),
    runs.calls(run.id, callQuery(options)).all(),
    keptRecoveries(client, run.id),
  ]);
  return { ...run, plannedChanges, plannedOutputs, review, calls, recoveries };
}

function showValues({ plannedChanges, plannedOutputs }: ShownRun): string[] {
  const block = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [heading, ...lines.map((line) => `    ${line}`)] : [];
  return [
    ...plannedChanges.flatMap((change) => block(showChangeHeading(change), showChangeValues(change))),
    ...plannedOutputs.flatMap((output) => block(showOutputHeading(output), showOutputValues(output))),
  ];
}

function render(run: ShownRun, options: RunOptions): string[] {
  if (isNarrowed(options)) return run.calls.length > 0 ? run.calls.flatMap(showCall) : showCalls([]);
  const hint = `${run.calls.length} of ${run.callCount} calls. --all lists every one; --call N shows what was sent and answered.`;
  const sections = [
    showRunFacts(run),
    run.review ? showReview(run.review) : [],
    showPlannedChanges(run.plannedChanges, run.plan),
    showValues(run),
    run.calls.length > 0 ? showCalls(run.calls) : [],
    run.callCount > 0 ? [hint] : [],
    run.diagnostics.flatMap(showDiagnostic),
    ...run.cycles.map((members) => ['Members of the cycle:', ...members.map((member) => `  ${member}`)]),
    ...run.recoveries.map(showKeptRecovery),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}

/** It polls, because a run that dies sends nothing that could end a stream. */
async function followRun({ runs }: LedgerClient, id: string, options: RunOptions): Promise<void> {
  let cursor: string | undefined;
  for (;;) {
    const run = await runs.get(id);
    for (let more = run.recorded; more;) {
      const { items, nextCursor } = await runs
        .calls(run.id, { ...callQuery(options), byChange: true })
        .page({ cursor });
      for (const call of items) print(options.json ? stringifyJson(call) : showCallLine(call));
      cursor = items.at(-1)?.cursor ?? cursor;
      more = nextCursor !== null;
    }
    if (run.status !== 'running') {
      if (!options.json) printLines(run.diagnostics.flatMap(showDiagnostic));
      return remark(`Run ${run.id}: ${showStatus(run)}.`);
    }
    await sleep(FOLLOW_INTERVAL_MS);
  }
}

export function runCommand(): Command {
  return stateCommand('run', 'show a run: its plan, its provider calls and its diagnostics')
    .argument('<id>', 'its id, or the start of it')
    .option('--all', 'list reads and plans too; --json always does')
    .option('--call <number>', 'show what one call sent and was answered', wholeNumber)
    .option('--address <address>', 'show that for every call about one instance')
    .addOption(
      new Option('-f, --follow', 'print calls until the run stops; with --json, one a line').conflicts(
        'reveal',
      ),
    )
    .addOption(
      new Option('--markdown', "print the plan as a pull request's comment, redacted").conflicts([
        'reveal',
        'json',
        'follow',
        'call',
        'address',
        'all',
      ]),
    )
    .addOption(revealOption())
    .action((id: string, options: RunOptions) =>
      withLedger(options, async (connection) => {
        const { client } = connection;
        if (options.markdown) return printLines(planAsMarkdown(await loadPlanForReview(connection, id)));
        if (options.follow) return followRun(client, id, options);
        report(options, await loadRun(client, id, options), (run) => render(run, options));
      }),
    );
}
