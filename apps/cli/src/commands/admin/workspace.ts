import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { baseCommand, ledgerCommand, repeatable, type CommonOptions } from '../../options.js';
import { report } from '../../output/terminal.js';
import { requireConfirmation } from '../../prompt.js';
import { parseTag, parseWorkspace } from '../../workspace-names.js';

interface BindOptions extends CommonOptions {
  readonly state: string;
  readonly tag?: string[];
  readonly project?: string;
}

async function bind(given: string, options: BindOptions): Promise<void> {
  const { state, tag, project } = options;
  const settings = { ...parseWorkspace(given), tags: tag?.map(parseTag), project };
  const workspace = await withLedger(options, ({ client }) => client.workspaces.bind(state, settings));
  report(options, workspace, () => [`The workspace ${given} is the state ${workspace.state}.`]);
}

async function unbind(given: string, options: CommonOptions): Promise<void> {
  const name = parseWorkspace(given);
  const state = await withLedger(options, async ({ client }) => {
    const { state } = await client.workspaces.find(name);
    // The server says why it is not bound.
    if (state !== given)
      await requireConfirmation(
        `An engine that still uses ${given} will find it empty. Unbind it from ${state}?`,
        options,
      );
    await client.workspaces.unbind(state, name);
    return state;
  });
  report(options, { ...name, state }, () => [`The workspace ${given} no longer leads to ${state}.`]);
}

export function workspaceCommand(): Command {
  return baseCommand('workspace', 'bind a workspace to a state of another name')
    .addCommand(
      ledgerCommand('bind', 'make a workspace lead to a state, or add to its tags')
        .argument('<workspace>', 'ORGANIZATION/WORKSPACE')
        .requiredOption('--state <name>', 'the state')
        .addOption(repeatable('--tag <tag>', 'a tag, or KEY=VALUE'))
        .option('--project <name>', 'its project')
        .action(bind),
    )
    .addCommand(
      ledgerCommand('unbind', 'make a workspace no longer lead to its state, which stays')
        .argument('<workspace>', 'ORGANIZATION/WORKSPACE')
        .action(unbind),
    );
}
