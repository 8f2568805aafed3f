import { stackInDoubt, thing } from '../support/doubts-stack.js';
import { describeWithTools, Ledger, RestApi } from '../support/index.js';
import { killEverything } from '../support/kills.js';

let ledger: Ledger;
beforeAll(async () => void (ledger = await Ledger.start()));

const stack = (name: string, main: string, api?: RestApi, providers?: string) =>
  stackInDoubt(ledger, 'tofu', name, main, api, providers);

/** Kills the apply at the create of `last`, and gives up the results before it, which so become doubts. */
async function dismissAtLast({ api, cli }: Awaited<ReturnType<typeof stack>>) {
  const hold = api.hold({ method: 'POST', where: ({ body }: any) => body.id === 'last' });
  const apply = cli.spawn(['apply', '--yes']);
  await hold.reached;
  killEverything(apply);
  await cli.run(['recover', '--yes', '--force', '--dismiss']);
}

const last = (after: string) => thing('last', '{ id = "last" }', `depends_on = [restapi_object.${after}]`);

describeWithTools(['tofu'], 'an object in doubt is not mistaken', () => {
  it('for one of the same name in another environment', async () => {
    await (await stack('dev', thing('db', '{ id = "orders-db", env = "dev" }'))).cli.run(['apply', '--yes']);
    const prod = await stack('prod', thing('db', '{ id = "orders-db", env = "prod" }') + last('db'));
    await dismissAtLast(prod);
    expect(await prod.cli.json(['doubts', 'adopt', 'restapi_object.db', '--yes'])).toMatchObject([
      { outcome: 'adopted', candidates: ['orders-db'] },
    ]);
  });

  it('for one with the same id in another collection', async () => {
    const [api, rows] = [await RestApi.start(), new Map<string, object>()];
    api.script({ where: ({ path }) => !path.startsWith('/things') }, async ({ method, path, body }: any) => {
      if (method === 'POST') rows.set(`${path}/1`, { id: '1', ...body });
      return { status: 200, body: rows.get(method === 'POST' ? `${path}/1` : path) };
    });
    const row = (name: string) => thing(name, `{ kind = "${name}" }`).replace('/things', `/${name}s`);
    const rowsStack = await stack('collections', row('user'), api);
    await rowsStack.cli.run(['apply', '--yes']);
    rowsStack.workspace.write({ 'team.tf': row('team') + last('team') });
    await dismissAtLast(rowsStack);
    const { stdout } = await rowsStack.cli.attempt(['doubts', 'adopt', 'restapi_object.team', '--yes']);
    expect(stdout).toMatch(/cannot tell.*may belong to restapi_object\.user/);
    expect(await rowsStack.doubts()).toContain('restapi_object.team');
  });

  it("for one at the endpoint that a variable's default names", async () => {
    const staging = await RestApi.start();
    staging.objects.set('queue', { id: 'queue', owner: 'staging' });
    const { api, cli, killAt, instances } = await stack(
      'endpoint',
      `variable "uri" { default = "${staging.url}" }${thing('queue', '{ id = "queue" }', 'provider = restapi.chosen')}`,
      undefined,
      staging.provider('alias = "chosen"').replace(`"${staging.url}"`, 'var.uri'),
    );
    await killAt([[api, 1]], `-var=uri=${api.url}`);
    await cli.run(['doubts', 'adopt', '--yes']);
    expect(await instances('queue')).toHaveLength(1);
    expect(staging.requests).toEqual([]);
  });

  it('for one that is safe, once its resource has been renamed', async () => {
    const { api, cli, killAt, workspace } = await stack('renamed', thing('old', '{ id = "renamed" }'));
    await killAt([[api, 1]]);
    workspace.write({ 'main.tf': thing('new', '{ id = "renamed" }') });
    expect((await cli.attempt(['doubts', 'adopt'])).stdout).toMatch(
      /destroys it.*moved block from restapi_object\.old/,
    );
  });

  it('for a missing one when the API refuses, and no secret is tried as its id', async () => {
    const main = thing('denied', '{ id = "denied" }') + thing('named', '{ name = sensitive("CANARY-name") }');
    const { api, cli, killAt } = await stack('refused', main);
    await killAt([[api, 2]]);
    api.fail({ method: 'GET' }, 403);
    const { stdout } = await cli.run(['doubts', 'adopt', '--yes']);
    expect(stdout).toMatch(/restapi_object\.denied: cannot tell.*403/);
    expect(api.requests.map(({ path }) => path).join()).not.toContain('CANARY');
  });
});
