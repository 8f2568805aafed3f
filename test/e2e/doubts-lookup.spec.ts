import { stackInDoubt, thing } from '../support/doubts-stack.js';
import { describeEachEngine, Ledger, RestApi } from '../support/index.js';
import { runsOf } from '../support/recorded-runs.js';

const SECRET = 'CANARY-hunter2-4711';

let ledger: Ledger;
// Each test has its own: an object with the same id in another state would be left out.
beforeEach(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('a create in doubt', (engine) => {
  it('stops every apply once its object is found through the right alias, until that is adopted', async () => {
    const west = await RestApi.start();
    const main = `
      variable "password" { sensitive = true }
      resource "terraform_data" "first" {}
      ${thing('db', '{ id = "db", password = var.password }', 'provider = restapi.west\ndepends_on = [terraform_data.first]\nforce_new = ["id"]')}
      ${thing('after', '{ id = "after", of = restapi_object.db.id }')}`;
    const { api, cli, state, workspace, killAt, doubts, instances } = await stackInDoubt(
      ledger,
      engine,
      'found',
      main,
      undefined,
      west.provider('alias = "west"'),
    );
    const password = `-var=password=${SECRET}`;
    await killAt([[west, 1]], password);
    const [killed] = await runsOf(ledger, state);

    const plan = await cli.run(['plan', password, '-out=saved']);
    expect(plan.stderr).toMatch(/\? create restapi_object\.db[^]*restapi_object\.db: found db,/);
    const stopped = [
      await cli.attempt(['apply', 'saved', '--yes']),
      await cli.attempt(['apply', password, '--yes']),
      await cli.attempt(['resume', killed.id, '--yes']),
    ];
    for (const { code, stderr } of stopped) {
      expect(stderr).toContain('it would make a second restapi_object.db');
      expect(code).toBe(1);
    }
    const preview = await cli.attempt(['doubts', 'adopt', password]);
    expect(preview.stdout).toMatch(/\+ restapi_object\.db: found db\n\s+It may be older than the call/);
    expect([preview.code, await doubts()]).toEqual([1, ['restapi_object.db']]);

    const adopted = await cli.run(
      [
        `-chdir=${workspace.dir}`,
        'doubts',
        'adopt',
        'restapi_object.db',
        '-var',
        `password=${SECRET}`,
        '--yes',
        '--json',
      ],
      { cwd: '/' },
    );
    expect(JSON.parse(adopted.stdout)).toMatchObject([
      { address: 'restapi_object.db', outcome: 'adopted', candidates: ['db'], tainted: false },
    ]);
    expect(await doubts()).toEqual([]);
    expect(api.requests).toEqual([]);
    expect(west.requests.filter(({ method }) => method !== 'GET')).toHaveLength(1);
    expect(await instances('db')).toMatchObject([
      {
        dependencies: ['terraform_data.first'],
        sensitive_attributes: expect.arrayContaining([[{ type: 'get_attr', value: 'data' }]]),
      },
    ]);

    const calls = await cli.json(['run', (await runsOf(ledger, state))[0].id, '--all']);
    expect(JSON.stringify(calls)).toMatch(/"ImportResourceState"/);
    expect(JSON.stringify(calls)).toMatch(/"operation":"lookup"/);
    const shown = [plan, ...stopped, preview, adopted, await cli.run(['show', 'restapi_object.db'])];
    expect(JSON.stringify([calls, shown.map(({ stdout, stderr }) => stdout + stderr)])).not.toContain(SECRET);
    expect(west.requests.map(({ path }) => path).join()).not.toContain(SECRET);

    const rest = await cli.run(['resume', killed.id, '--yes']);
    expect(rest.stdout).toContain('1 added, 0 changed, 0 destroyed');
    expect([[...api.objects.keys()], [...west.objects.keys()]]).toEqual([['after'], ['db']]);
  });

  it('is asked about when the lookup cannot tell, and stays in doubt', async () => {
    const main =
      thing('unnamed', '{ size = 1 }') +
      thing('denied', '{ id = "denied" }') +
      thing('other', '{ id = "other", size = 1 }');
    const { api, cli, state, killAt, doubts } = await stackInDoubt(ledger, engine, 'unknown', main);
    await killAt([[api, 3, false]]);
    api.objects.set('other', { id: 'other', size: 2 });
    api.fail({ method: 'GET', where: ({ path }) => path.includes('denied') }, 403);

    const rows = await cli.json(['doubts', 'adopt', '--yes']);
    expect(rows.map(({ outcome }: any) => outcome)).toEqual(['unknown', 'unknown', 'unknown']);
    expect(rows.find(({ address }: any) => address.endsWith('other')).reason).toContain('differs in data');
    api.heal();
    api.objects.clear();

    const plan = await cli.run(['plan', '--no-tap', '-out=saved']);
    expect(plan.stderr).toMatch(/cannot tell.*--no-tap/);
    const unanswered = await cli.attempt(['apply', 'saved']);
    expect([unanswered.code, api.objects.size]).toEqual([1, 0]);
    expect(unanswered.stderr).toMatch(/may make a duplicate[^]*add --yes/);

    await cli.run(['apply', '--yes']);
    expect(api.objects.size).toBe(3);
    expect(await doubts()).toHaveLength(3);
    const [{ id }] = await runsOf(ledger, state);
    expect((await cli.run(['plan'])).stderr).toContain('a duplicate may exist');
    await cli.run(['replay', id]);
  });
});
