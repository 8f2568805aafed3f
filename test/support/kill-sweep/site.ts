import type { Cli, Ledger } from '../ledger.js';
import type { OtherBackend } from '../other-backends.js';
import type { Env } from '../process.js';
import type { RestApi } from '../rest-api.js';
import { Workspace, type Engine } from '../workspace.js';
import { configuration, driftedApi, startFor, type Start } from './stack.js';

export interface Site {
  readonly ledger: Ledger;
  readonly state: string;
  readonly start: Start;
  readonly api: RestApi;
  readonly workspace: Workspace;
  readonly cli: Cli;
  /** Absent when the ledger hosts the state. */
  readonly backend?: OtherBackend;
  /** What the state's backend holds. */
  read(): Promise<string>;
}

/** A state and an API with the stack's first generation, and a workspace that is ready to apply the second. */
export async function siteFor(
  ledger: Ledger,
  engine: Engine,
  state: string,
  env: Env = {},
  backend?: OtherBackend,
): Promise<Site> {
  const start = await startFor(engine);
  const api = await driftedApi(start);
  const files = configuration(api, 2);
  const workspace = backend
    ? new Workspace(engine, {
        files: { ...files, 'backend.tf': await backend.block(state) },
        env: { ...backend.env, TFLEDGER_STATE: state, ...env },
      })
    : ledger.workspace(engine, state, files, env);
  const cli = ledger.cliIn(workspace).with({ env: { TFLEDGER_SPOOL: workspace.path('spool') } });
  if (!backend) await ledger.writeState(state, start.state);
  await workspace.init();
  if (backend) await workspace.run(['state', 'push', '-force', '-'], { input: start.state });
  const read = async () => String(await (backend ? backend.read(state) : ledger.readState(state)));
  return { ledger, state, start, api, workspace, cli, backend, read };
}
