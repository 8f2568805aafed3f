import { tempDir } from './cleanup.js';
import type { Cli, Ledger } from './ledger.js';
import { Program } from './process.js';
import { RuledStack } from './rules-workload.js';
import type { Engine } from './workspace.js';

const AUTHOR = { GIT_AUTHOR_NAME: 'test', GIT_AUTHOR_EMAIL: 'test@example.com' };
const COMMITTER = { GIT_COMMITTER_NAME: 'test', GIT_COMMITTER_EMAIL: 'test@example.com' };

export function gitIn(cwd: string): Program {
  return new Program(['git'], { cwd, env: { HOME: tempDir('home'), ...AUTHOR, ...COMMITTER } });
}

/** Commits everything, in a new repository if there is none. Returns the commit. */
export async function commitAll(cwd: string): Promise<string> {
  const git = gitIn(cwd);
  await git.run(['init', '-q', '-b', 'main']);
  await git.run(['add', '.']);
  await git.run(['commit', '-qm', 'Change', '--allow-empty']);
  return (await git.run(['rev-parse', 'HEAD'])).stdout.trim();
}

export async function tokensOf<Name extends string>(ledger: Ledger, roles: Record<Name, string>) {
  const tokens = {} as Record<Name, string>;
  for (const name of Object.keys(roles) as Name[])
    tokens[name] = (await ledger.api('/tokens', { body: { name, role: roles[name] } })).token;
  return tokens;
}

export const withToken = (cli: Cli, token: string): Cli => cli.with({ env: { TFLEDGER_TOKEN: token } });

/** The id of the run that a command says it records. */
export function runIn({ stderr }: { stderr: string }): string {
  return /Record(?:ed as|ing) run ([\da-f-]{36})/.exec(stderr)![1]!;
}

/** A stack of restapi objects, with one writer who proposes and another who reviews. */
export async function reviewedStack(
  ledger: Ledger,
  tokens: Record<'author' | 'reviewer', string>,
  engine: Engine,
  resources: string,
) {
  const stack = await RuledStack.start(ledger, engine, resources, '');
  stack.workspace.write({ '.gitignore': '.terraform*\n*.plan\n' });
  const [author, reviewer] = [withToken(stack.cli, tokens.author), withToken(stack.cli, tokens.reviewer)];
  const plan = async (...flags: string[]) => runIn(await author.run(['plan', ...flags]));
  const approved = async (...flags: string[]) => {
    const id = await plan(...flags);
    await reviewer.run(['approve', id]);
    return id;
  };
  const protect = (...flags: string[]) => stack.cli.run(['protect', stack.state, ...flags]);
  const { api, workspace, state } = stack;
  return { api, workspace, state, admin: stack.cli, author, reviewer, plan, approved, protect };
}
