import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '#local';

const UNKNOWN_COMMAND_HINT = `List the commands with tfledger --help. For the engine's own, such as init or state, run eval "$(tfledger env)" and then the engine.`;

/** Help loads every command's file, so each imports anything heavy only when it runs. */
const GROUPS: Readonly<Record<string, Record<string, () => Promise<Command>>>> = {
  'Getting started:': {
    serve: async () => (await import('./commands/serve.js')).serveCommand(),
    ui: async () => (await import('./commands/ui.js')).uiCommand(),
    env: async () => (await import('./commands/env.js')).envCommand(),
    import: async () => (await import('./commands/import.js')).importCommand(),
    export: async () => (await import('./commands/export.js')).exportCommand(),
  },
  'Running the engine:': {
    plan: async () => (await import('./commands/engine-commands.js')).planCommand(),
    apply: async () => (await import('./commands/engine-commands.js')).applyCommand(),
    destroy: async () => (await import('./commands/engine-commands.js')).destroyCommand(),
  },
  'Runs:': {
    runs: async () => (await import('./commands/runs.js')).runsCommand(),
    run: async () => (await import('./commands/run.js')).runCommand(),
    recover: async () => (await import('./commands/recover.js')).recoverCommand(),
    doubts: async () => (await import('./commands/doubts.js')).doubtsCommand(),
    replay: async () => (await import('./commands/replay.js')).replayCommand(),
    resume: async () => (await import('./commands/resume.js')).resumeCommand(),
  },
  'History:': {
    states: async () => (await import('./commands/states.js')).statesCommand(),
    versions: async () => (await import('./commands/versions.js')).versionsCommand(),
    resources: async () => (await import('./commands/resources.js')).resourcesCommand(),
    show: async () => (await import('./commands/show.js')).showCommand(),
    outputs: async () => (await import('./commands/outputs.js')).outputsCommand(),
    diff: async () => (await import('./commands/diff.js')).diffCommand(),
    blame: async () => (await import('./commands/blame.js')).blameCommand(),
    search: async () => (await import('./commands/search.js')).searchCommand(),
    log: async () => (await import('./commands/log.js')).logCommand(),
    rejected: async () => (await import('./commands/rejected.js')).rejectedCommand(),
  },
  'The graph:': {
    graph: async () => (await import('./commands/graph.js')).graphCommand(),
    impact: async () => (await import('./commands/impact.js')).impactCommand(),
    links: async () => (await import('./commands/links.js')).linksCommand(),
  },
  'Changing a state:': {
    taint: async () => (await import('./commands/taint.js')).taintCommand(),
    untaint: async () => (await import('./commands/taint.js')).untaintCommand(),
    orphans: async () => (await import('./commands/orphans.js')).orphansCommand(),
    rollback: async () => (await import('./commands/rollback.js')).rollbackCommand(),
    locks: async () => (await import('./commands/locks.js')).locksCommand(),
    lock: async () => (await import('./commands/locks.js')).lockCommand(),
    unlock: async () => (await import('./commands/locks.js')).unlockCommand(),
  },
  'Drift and secrets:': {
    drift: async () => (await import('./commands/drift.js')).driftCommand(),
    secrets: async () => (await import('./commands/secrets.js')).secretsCommand(),
  },
  'Administration:': {
    token: async () => (await import('./commands/token.js')).tokenCommand(),
    webhook: async () => (await import('./commands/webhook.js')).webhookCommand(),
    verify: async () => (await import('./commands/verify.js')).verifyCommand(),
    checkpoint: async () => (await import('./commands/checkpoint.js')).checkpointCommand(),
    backup: async () => (await import('./commands/backup.js')).backupCommand(),
    restore: async () => (await import('./commands/restore.js')).restoreCommand(),
    'rotate-key': async () => (await import('./commands/rotate-key.js')).rotateKeyCommand(),
    delete: async () => (await import('./commands/delete.js')).deleteCommand(),
    purge: async () => (await import('./commands/purge.js')).purgeCommand(),
    rebuild: async () => (await import('./commands/rebuild.js')).rebuildCommand(),
  },
};

/** Loading files is most of what a short command costs, so a known `commandName` loads only its own. */
export async function createProgram(commandName = ''): Promise<Command> {
  const { version, description } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as Record<
    string,
    string
  >;
  const program = new Command('tfledger')
    .description(description ?? '')
    .version(version ?? '')
    .showHelpAfterError(UNKNOWN_COMMAND_HINT)
    .enablePositionalOptions();
  const all = Object.entries(GROUPS).flatMap(([heading, commands]) =>
    Object.entries(commands).map(([name, load]) => ({ heading, name, load })),
  );
  const named = all.find(({ name }) => name === commandName);
  for (const { heading, load } of named ? [named] : all)
    program.addCommand((await load()).helpGroup(heading));
  return program;
}
