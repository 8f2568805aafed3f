import type { Command } from 'commander';
import type { RunSummary } from '#contract';
import { withLedger } from '../../connection.js';
import { stateCommand, stateName } from '../../options.js';
import { shortId, showActors, showCommit, showStatus } from '../../output/runs.js';
import { table } from '../../output/table.js';
import { report, showTime } from '../../output/terminal.js';
import { acrossStatesOption, failIfScopeIsPartial, type ScopeOptions } from '../../scope.js';

function render(runs: RunSummary[], { scope }: ScopeOptions): string[] {
  return table(runs, 'No runs yet.', {
    STATE: (run) => scope !== undefined && run.state,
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

function listRuns(options: ScopeOptions): Promise<RunSummary[]> {
  const { scope } = options;
  if (scope !== undefined) return withLedger(options, ({ client }) => client.runs.inScope({ scope }).all());
  const state = stateName(options);
  return withLedger(options, ({ client }) => client.runs.list(state).all());
}

export function runsCommand(): Command {
  return stateCommand('runs', 'list the runs of a state, or of many, newest first')
    .addOption(acrossStatesOption())
    .action(async (options: ScopeOptions) => {
      report(options, await listRuns(options), (runs) => render(runs, options));
      failIfScopeIsPartial(options);
    });
}
