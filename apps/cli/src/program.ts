/// <reference types="vite/types/importMeta.d.ts" />
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { Command } from 'commander';
import { packageFile } from '#local';

const UNKNOWN_COMMAND_HINT = `List the commands with tfledger --help. For the engine's own, such as init or state, run eval "$(tfledger env)" and then the engine.`;

/**
 * A command is the file `commands/GROUP/NAME.ts`, which exports `nameCommand()`. The bundler lists these files.
 * Help loads them all, so each imports anything heavy only when it runs.
 */
const COMMAND_FILES = import.meta.glob<Record<string, (() => Command) | undefined>>('./commands/*/*.js');

/** Each folder's heading in the help, and the commands that come first under it. The others follow by name. */
const GROUPS: Readonly<Record<string, readonly [heading: string, ...first: string[]]>> = {
  start: [
    'Getting started:',
    'serve',
    'login',
    'logout',
    'whoami',
    'ui',
    'env',
    'mirror',
    'migrate',
    'import',
    'export',
  ],
  engine: ['Running the engine:', 'plan'],
  runs: ['Runs:', 'runs', 'run', 'recover'],
  review: ['Review:', 'approve', 'reject', 'protect'],
  history: [
    'History:',
    'states',
    'workspaces',
    'versions',
    'resources',
    'show',
    'outputs',
    'diff',
    'blame',
    'search',
  ],
  query: ['SQL and checks:', 'query', 'checks'],
  graph: ['The graph:'],
  edit: ['Changing a state:', 'taint', 'untaint', 'orphans', 'rollback', 'locks'],
  findings: ['Drift and secrets:'],
  admin: [
    'Administration:',
    'token',
    'session',
    'webhook',
    'verify',
    'checkpoint',
    'backup',
    'restore',
    'rotate-key',
  ],
};

const nameOf = (file: string): string => basename(file, '.js');
const groupOf = (file: string): string => basename(dirname(file));

function inHelpOrder(files: string[]): string[] {
  const first = (group: string): string[] =>
    (GROUPS[group] ?? []).slice(1).map((name) => `./commands/${group}/${name}.js`);
  const groups = new Set([...Object.keys(GROUPS), ...files.map(groupOf)]);
  return [...groups].flatMap((group) => [
    ...new Set([...first(group), ...files.filter((file) => groupOf(file) === group).sort()]),
  ]);
}

async function loadCommand(file: string): Promise<Command> {
  const exported = `${nameOf(file).replace(/-(.)/g, (_dash, letter: string) => letter.toUpperCase())}Command`;
  const create = (await COMMAND_FILES[file]?.())?.[exported];
  if (!create) throw new Error(`${file} must export ${exported}(). Code that is no command goes elsewhere.`);
  return create().helpGroup(GROUPS[groupOf(file)]?.[0] ?? `${groupOf(file)}:`);
}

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
  const files = Object.keys(COMMAND_FILES);
  // Completion needs every command.
  const named = commandName !== 'completion' && files.find((file) => nameOf(file) === commandName);
  for (const file of named ? [named] : inHelpOrder(files)) program.addCommand(await loadCommand(file));
  return program;
}
