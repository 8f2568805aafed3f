import type { Command } from 'commander';
import type { StateSummary } from '#contract';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { showAuthor } from '../../output/changes.js';
import { table } from '../../output/table.js';
import { report, showTime } from '../../output/terminal.js';

const NONE =
  'No states yet. Point the engine here with tfledger env, or run tfledger mirror or tfledger import.';

function showHome({ mirror, migratedFrom }: StateSummary): string {
  return mirror?.location ?? (migratedFrom ? `hosted, migrated from ${migratedFrom.location}` : 'hosted');
}

function render(states: StateSummary[]): string[] {
  const homesDiffer = states.some(({ mirror, migratedFrom }) => mirror ?? migratedFrom);
  return table(states, NONE, {
    STATE: ({ name, deleted }) => (deleted ? `${name} (deleted)` : name),
    VERSION: (state) => state.version,
    OBJECTS: (state) => (state.setAside ? 'set aside' : (state.objects ?? state.opaque)),
    UPDATED: (state) => showTime(state.updatedAt),
    LOCK: ({ lock }) => lock && `${lock.operation} by ${showAuthor(lock)}`,
    'COPY CHECKED': ({ mirror }) => mirror && (showTime(mirror.checkedAt) || 'never'),
    HOME: (state) => homesDiffer && showHome(state),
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
