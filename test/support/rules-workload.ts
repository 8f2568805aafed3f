import type { Cli, Ledger } from './ledger.js';
import { callsOf, latestRun } from './recorded-runs.js';
import { restapiRequirement, RestApi } from './rest-api.js';
import type { Engine, Workspace } from './workspace.js';

let stacks = 0;

export function restObject(name: string, fields: string, settings = ''): string {
  return `resource "restapi_object" "${name}" {
  path = "/things"
  data = jsonencode({ id = "${name}", ${fields} })
  ${settings}
}
`;
}

/** A configuration of restapi objects with a tfledger.yaml, its API, and a state of its own. */
export class RuledStack {
  readonly state = `rules/${++stacks}`;
  readonly workspace: Workspace;
  readonly cli: Cli;

  private constructor(
    readonly api: RestApi,
    private readonly ledger: Ledger,
    engine: Engine,
  ) {
    this.workspace = ledger.workspace(engine, this.state, {
      'provider.tf': restapiRequirement() + api.provider(),
    });
    this.cli = ledger.cliIn(this.workspace);
  }

  static async start(ledger: Ledger, engine: Engine, resources: string, rules: string): Promise<RuledStack> {
    const stack = new RuledStack(await RestApi.start(), ledger, engine);
    stack.workspace.write({ 'main.tf': resources, 'tfledger.yaml': rules });
    return stack;
  }

  /** 0 for no changes, 2 for some. */
  async planCode(...flags: string[]): Promise<number | null> {
    return (await this.cli.attempt(['plan', '-detailed-exitcode', ...flags])).code;
  }

  /** Of the newest run. */
  async calls(operation: string): Promise<any[]> {
    return callsOf(this.ledger, await latestRun(this.ledger, this.state), operation);
  }

  /** The stored instance of a resource. */
  async stored(name: string): Promise<any> {
    const { resources } = JSON.parse((await this.ledger.readState(this.state)).toString());
    return resources.find((resource: any) => resource.name === name)?.instances[0];
  }
}

/** Undoes the engine's wrapping of its messages. */
export const unwrapped = (output: string): string => output.replace(/[\s│]+/g, ' ');
