import { createRequire } from 'node:module';
import { Command } from 'commander';
import { backupCommand } from './commands/backup.js';
import { blameCommand } from './commands/blame.js';
import { checkpointCommand } from './commands/checkpoint.js';
import { deleteCommand } from './commands/delete.js';
import { diffCommand } from './commands/diff.js';
import { applyCommand, destroyCommand, planCommand } from './commands/engine-commands.js';
import { driftCommand } from './commands/drift.js';
import { envCommand } from './commands/env.js';
import { exportCommand } from './commands/export.js';
import { graphCommand } from './commands/graph.js';
import { impactCommand } from './commands/impact.js';
import { importCommand } from './commands/import.js';
import { linksCommand } from './commands/links.js';
import { lockCommand, locksCommand, unlockCommand } from './commands/locks.js';
import { logCommand } from './commands/log.js';
import { orphansCommand } from './commands/orphans.js';
import { outputsCommand } from './commands/outputs.js';
import { purgeCommand } from './commands/purge.js';
import { rebuildCommand } from './commands/rebuild.js';
import { recoverCommand } from './commands/recover.js';
import { rejectedCommand } from './commands/rejected.js';
import { resourcesCommand } from './commands/resources.js';
import { restoreCommand } from './commands/restore.js';
import { rollbackCommand } from './commands/rollback.js';
import { rotateKeyCommand } from './commands/rotate-key.js';
import { runCommand } from './commands/run.js';
import { runsCommand } from './commands/runs.js';
import { searchCommand } from './commands/search.js';
import { secretsCommand } from './commands/secrets.js';
import { serveCommand } from './commands/serve.js';
import { showCommand } from './commands/show.js';
import { statesCommand } from './commands/states.js';
import { taintCommand, untaintCommand } from './commands/taint.js';
import { tokenCommand } from './commands/token.js';
import { uiCommand } from './commands/ui.js';
import { verifyCommand } from './commands/verify.js';
import { versionsCommand } from './commands/versions.js';
import { webhookCommand } from './commands/webhook.js';

/** Every command file is loaded on every start, so each imports anything heavy only when it runs. */
const GROUPS: Readonly<Record<string, readonly (() => Command)[]>> = {
  'Getting started:': [serveCommand, uiCommand, envCommand, importCommand, exportCommand],
  'Runs:': [runsCommand, runCommand, recoverCommand],
  'Running the engine:': [planCommand, applyCommand, destroyCommand],
  'History:': [
    statesCommand,
    versionsCommand,
    resourcesCommand,
    showCommand,
    outputsCommand,
    diffCommand,
    blameCommand,
    searchCommand,
    logCommand,
    rejectedCommand,
  ],
  'The graph:': [graphCommand, impactCommand, linksCommand],
  'Changing a state:': [
    taintCommand,
    untaintCommand,
    orphansCommand,
    rollbackCommand,
    locksCommand,
    lockCommand,
    unlockCommand,
  ],
  'Drift and secrets:': [driftCommand, secretsCommand],
  'Administration:': [
    tokenCommand,
    webhookCommand,
    verifyCommand,
    checkpointCommand,
    backupCommand,
    restoreCommand,
    rotateKeyCommand,
    deleteCommand,
    purgeCommand,
    rebuildCommand,
  ],
};

export function createProgram(): Command {
  const { version, description } = createRequire(import.meta.url)('../../../../package.json') as Record<
    string,
    string
  >;
  const program = new Command('tfledger')
    .description(description ?? '')
    .version(version ?? '')
    .enablePositionalOptions();
  for (const [heading, commands] of Object.entries(GROUPS)) {
    for (const create of commands) program.addCommand(create().helpGroup(heading));
  }
  return program;
}
