import type { Command } from 'commander';
import type { RunSummary } from '#contract';
import { withLedger } from '../../connection.js';
import { stateCommand, stateName, type StateOptions } from '../../options.js';
import { shortId, showCommit, showCounts, showStatus } from '../../output/runs.js';
import { table } from '../../output/table.js';
import { report, showTime } from '../../output/terminal.js';

function render(runs: RunSummary[]): string[] {
  return table(runs, 'No runs yet.', {
    RUN: (run) => shortId(run.id),
    STARTED: (run) => showTime(run.startedAt),
    BY: (run) => run.actor,
    COMMAND: (run) => (run.recorded ? run.command : `${run.command} (not recorded)`),
    STATUS: showStatus,
    PLAN: showCounts,
    VERSIONS: (run) => run.versions.join(', '),
    COMMIT: showCommit,
  });
}

export function runsCommand(): Command {
  return stateCommand('runs', "list a state's runs, newest first").action(async (options: StateOptions) => {
    const state = stateName(options);
    report(options, await withLedger(options, ({ client }) => client.runs.list(state).all()), render);
  });
}
