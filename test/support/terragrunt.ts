import { delimiter, dirname } from 'node:path';
import type { Cli, Ledger } from './ledger.js';
import { Program, type Env } from './process.js';
import { standInFolder } from './stand-in.js';
import { requireTool } from './tools.js';
import { Workspace, type Engine } from './workspace.js';

export const INCLUDE_ROOT = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n';

export async function commitAll(directory: string): Promise<string> {
  const git = new Program(['git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid'], {
    cwd: directory,
  });
  await git.run(['init', '--quiet', '--initial-branch=main']);
  await git.run(['add', '--all', '--', '.', ':(exclude,glob)**/.terragrunt-cache/**']);
  await git.run(['commit', '--quiet', '--allow-empty', '--message=Change']);
  return (await git.run(['rev-parse', 'HEAD'])).stdout.trim();
}

/** A directory of units for the real Terragrunt, which stays offline. */
export class Stack {
  readonly files: Workspace;
  /** With the plain engine. */
  readonly plain: Program;
  /** With tfledger-engine, and the ledger. */
  readonly recorded: Program;
  readonly cli: Cli;

  constructor(engine: Engine, ledger: Ledger, files: Record<string, string>, own: Env = {}) {
    const terragrunt = requireTool('terragrunt');
    const quiet = { TG_NON_INTERACTIVE: 'true', TG_NO_COLOR: 'true', TG_NO_AUTO_PROVIDER_CACHE_DIR: 'true' };
    const telemetry = { TG_TELEMETRY_TRACE_EXPORTER: 'none', TG_TELEMETRY_METRIC_EXPORTER: 'none' };
    this.files = new Workspace(engine, { files, env: { ...quiet, ...telemetry, ...own } });
    const { dir: cwd, env, enginePath } = this.files;
    const folders = [standInFolder('tfledger-engine'), dirname(process.execPath), process.env.PATH];
    this.cli = ledger.cliIn(this.files).with({ env: { PATH: folders.join(delimiter) } });
    this.plain = new Program([terragrunt], { cwd, env: { ...env, TG_TF_PATH: enginePath } });
    this.recorded = new Program([terragrunt], {
      cwd,
      env: { ...this.cli.env, TG_TF_PATH: 'tfledger-engine' },
    });
  }

  /** Such as `app reads db as dependency.db`. */
  async links(state: string): Promise<string[]> {
    const links = await this.cli.json(['links', '--state', state]);
    return links.map(({ consumer, producer, address }: any) => `${consumer} reads ${producer} as ${address}`);
  }
}
