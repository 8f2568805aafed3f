import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { table } from '../../output/table.js';
import { report } from '../../output/terminal.js';
import { showTags, showWorkspace } from '../../workspace-names.js';

export function workspacesCommand(): Command {
  return ledgerCommand('workspaces', 'list the states as the cloud block and the remote backend name them')
    .option('--organization <name>', "only this organization's")
    .action(async (options: CommonOptions & { readonly organization?: string }) => {
      const { organization } = options;
      const found = await withLedger(options, ({ client }) => client.workspaces.list({ organization }).all());
      report(options, found, (workspaces) =>
        table(workspaces, 'No workspaces. The engine makes one with init, or with: workspace new NAME', {
          WORKSPACE: showWorkspace,
          STATE: ({ state }) => state,
          PROJECT: ({ project = '' }) => project,
          TAGS: showTags,
        }),
      );
    });
}
