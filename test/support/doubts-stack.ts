import { killEverything } from './kills.js';
import type { Ledger } from './ledger.js';
import { RestApi, restapiRequirement } from './rest-api.js';
import { waitFor } from './wait.js';
import type { Engine } from './workspace.js';

export const thing = (name: string, data: string, more = '') => `
  resource "restapi_object" "${name}" {
    path = "/things"
    data = jsonencode(${data})
    ${more}
  }`;

export async function stackInDoubt(
  ledger: Ledger,
  engine: Engine,
  name: string,
  main: string,
  api?: RestApi,
  providers = '',
) {
  api ??= await RestApi.start();
  const state = `${engine}/${name}`;
  const workspace = ledger.workspace(engine, state, {
    'providers.tf': restapiRequirement() + api.provider() + providers,
    'main.tf': main,
  });
  const cli = ledger.cliIn(workspace);
  return {
    api,
    state,
    workspace,
    cli,
    /** Kills an apply once each of these APIs holds so many creates, which have or have not taken effect. */
    async killAt(holds: [api: RestApi, creates: number, tookEffect?: boolean][], ...flags: string[]) {
      const held = holds.map(([each, , afterEffect = true]) => each.hold({ method: 'POST', afterEffect }));
      const apply = cli.spawn(['apply', '--yes', ...flags]);
      await waitFor('the creates', () => held.every((hold, index) => hold.held.length === holds[index]![1]));
      killEverything(apply);
      for (const [each] of holds) each.heal();
      await cli.run(['recover', '--yes', '--force']);
    },
    doubts: async () => (await cli.json(['doubts'])).map(({ address }: any) => address).sort(),
    instances: async (resource: string) =>
      JSON.parse(String(await ledger.readState(state))).resources.find(({ name }: any) => name === resource)
        .instances,
  };
}
