import type { Command } from 'commander';
import type { RunSummary } from '#contract';
import { withLedger } from '../../connection.js';
import { stateCommand, stateName, type StateOptions } from '../../options.js';
import { shortId, showActors, showCommit, showStatus } from '../../output/runs.js';
import { table } from '../../output/table.js';
import { report, showTime } from '../../output/terminal.js';

function render(runs: RunSummary[]): string[] {
  return table(runs, 'No runs yet.', {
    RUN: (run) => shortId(run.id),
    STARTED: (run) => showTime(run.startedAt),
    BY: showActors,
    COMMAND: (run) => (run.recorded ? run.command : `${run.command} (not recorded)`),
    STATUS: showStatus,
    PLAN: (run) => run.effects?.text,
    VERSIONS: (run) => run.versions.join(', '),
    COMMIT: (run) => showCommit(run.git),
  });
}

export function runsCommand(): Command {
  return stateCommand('runs', "list a state's runs, newest first").action(async (options: StateOptions) => {
    const state = stateName(options);
    report(options, await withLedger(options, ({ client }) => client.runs.list(state).all()), render);
  });
}
