import type { Cli, Ledger } from '../ledger.js';
import type { Env } from '../process.js';
import type { RestApi } from '../rest-api.js';
import type { Engine, Workspace } from '../workspace.js';
import { configuration, driftedApi, startFor, type Start } from './stack.js';

export interface Site {
  readonly ledger: Ledger;
  readonly state: string;
  readonly start: Start;
  readonly api: RestApi;
  readonly workspace: Workspace;
  readonly cli: Cli;
}

/** A state and an API with the stack's first generation, and a workspace that is ready to apply the second. */
export async function siteFor(ledger: Ledger, engine: Engine, state: string, env: Env = {}): Promise<Site> {
  const start = await startFor(engine);
  const api = await driftedApi(start);
  const workspace = ledger.workspace(engine, state, configuration(api, 2), env);
  const cli = ledger.cliIn(workspace).with({ env: { TFLEDGER_SPOOL: workspace.path('spool') } });
  await ledger.writeState(state, start.state);
  await workspace.init();
  return { ledger, state, start, api, workspace, cli };
}
