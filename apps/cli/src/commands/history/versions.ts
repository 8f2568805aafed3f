import type { Command } from 'commander';
import type { VersionSummary } from '#contract';
import { withLedger } from '../../connection.js';
import { stateCommand, stateName, type StateOptions } from '../../options.js';
import { showAuthor, showWritten } from '../../output/changes.js';
import { shortId } from '../../output/runs.js';
import { table } from '../../output/table.js';
import { counted, report } from '../../output/terminal.js';

function showChanges({ changes, outputChanges, opaque }: VersionSummary): string {
  if (!changes) return `opaque (${opaque ?? 'unreadable'})`;
  const counts = Object.entries(changes).filter(([, count]) => count > 0);
  const outputs = outputChanges ? [counted(outputChanges, 'output change')] : [];
  return [...counts.map(([action, count]) => `${count} ${action}`), ...outputs].join(', ') || 'none';
}

function showOperation({ operation, event, rolledBackTo }: VersionSummary): string {
  if (rolledBackTo !== undefined) return `rollback to ${rolledBackTo}`;
  return operation ?? event.replace(/^State/, '').toLowerCase();
}

function render(versions: VersionSummary[]): string[] {
  return table(versions, 'No versions yet.', {
    VERSION: (version) => version.version,
    SERIAL: (version) => version.serial?.toString(),
    TIME: showWritten,
    BY: showAuthor,
    OPERATION: showOperation,
    CHANGES: showChanges,
    RUN: (version) => shortId(version.runId),
    COMMIT: (version) => shortId(version.commit),
    PROTECTION: (version) => version.unapproved && 'unapproved',
    NOTE: (version) => version.note,
  });
}

export function versionsCommand(): Command {
  return stateCommand('versions', "list a state's versions, oldest first").action(
    async (options: StateOptions) => {
      const state = stateName(options);
      report(options, await withLedger(options, ({ client }) => client.states.versions(state).all()), render);
    },
  );
}
