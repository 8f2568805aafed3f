import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { RunSummary } from '#client';
import {
  type Cli,
  type Engine,
  findTool,
  type Ledger,
  Program,
  PROJECT_ROOT,
  RestApi,
  restapiRequirement,
  type Workspace,
} from '../../test/support/index.js';
import { runsOf } from '../../test/support/recorded-runs.js';

export const DEMO_DIR = join(PROJECT_ROOT, 'examples/demo');
export const APPLY = ['apply', '-auto-approve'];

export interface Stage {
  readonly ledger: Ledger;
  readonly engine: Engine;
  readonly tokens: Readonly<Record<'operator' | 'ci', string>>;
}

/** One deployment of the example: its state, its checkout and its own remote API. */
export class Shop {
  readonly operator: Cli;
  readonly ci: Cli;
  private variables = {};

  private constructor(
    private readonly stage: Stage,
    private readonly state: string,
    readonly api: RestApi,
    private readonly workspace: Workspace,
  ) {
    const cli = stage.ledger.cliIn(workspace);
    this.operator = cli.with({ env: { TFLEDGER_TOKEN: stage.tokens.operator } });
    this.ci = cli.with({ env: { TFLEDGER_TOKEN: stage.tokens.ci } });
  }

  static async create(stage: Stage, state: string): Promise<Shop> {
    const api = await RestApi.start();
    const workspace = stage.ledger.workspace(stage.engine, state, {
      'providers.tf': restapiRequirement() + api.provider() + api.provider('alias = "eu"'),
      'modules/service/providers.tf': restapiRequirement(),
      '.gitignore': '.terraform*\n',
    });
    cpSync(join(DEMO_DIR, 'shop'), workspace.dir, { recursive: true });
    const shop = new Shop(stage, state, api, workspace);
    await shop.git('init', '--initial-branch=main');
    await shop.commit('Describe the shop', {});
    return shop;
  }

  /** Changes the configuration's variables, in a commit. */
  async commit(message: string, variables: object): Promise<void> {
    this.variables = { ...this.variables, ...variables };
    this.workspace.write({ 'terraform.tfvars.json': JSON.stringify(this.variables) });
    await this.git('add', '.');
    await this.git('-c', 'user.name=demo', '-c', 'user.email=demo@example.com', 'commit', '-m', message);
  }

  /** The database reports that it is ready from its nth read on. */
  startDatabaseAfter(reads: number): void {
    let seen = 0;
    this.api.onRead((object) =>
      object.id === 'db-orders' ? { ...object, status: ++seen < reads ? 'starting' : 'ready' } : object,
    );
  }

  async lastRun(): Promise<RunSummary> {
    return (await runsOf(this.stage.ledger, this.state))[0];
  }

  /** Without git, the runs simply name no commit. */
  private async git(...args: string[]): Promise<void> {
    const git = findTool('git');
    if (git) await new Program([git], { cwd: this.workspace.dir }).run(args);
  }
}
