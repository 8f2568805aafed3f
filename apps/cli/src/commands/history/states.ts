import type { Command } from 'commander';
import type { StateSummary } from '#contract';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { showAuthor } from '../../output/changes.js';
import { table } from '../../output/table.js';
import { report, showTime } from '../../output/terminal.js';

function render(states: StateSummary[]): string[] {
  return table(states, 'No states yet. Point the engine here with tfledger env, or run tfledger import.', {
    STATE: ({ name, deleted }) => (deleted ? `${name} (deleted)` : name),
    VERSION: (state) => state.version,
    OBJECTS: (state) => (state.setAside ? 'set aside' : (state.objects ?? state.opaque)),
    UPDATED: (state) => showTime(state.updatedAt),
    LOCK: ({ lock }) => lock && `${lock.operation} by ${showAuthor(lock)}`,
  });
}

export function statesCommand(): Command {
  return ledgerCommand('states', 'list the states')
    .option('--all', 'include deleted states, and those with neither a version nor a run')
    .action(async (options: CommonOptions & { all?: boolean }) => {
      const states = await withLedger(options, ({ client }) =>
        client.states.list({ all: options.all }).all(),
      );
      report(options, states, render);
    });
}
