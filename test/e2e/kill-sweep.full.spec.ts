import { describeEachEngine, Ledger, RestApi, restapiRequirement } from '../support/index.js';
import { describeSweep, isRefused, MUTATIONS, siteFor } from '../support/kill-sweep/index.js';
import { killEverything } from '../support/kills.js';

/** Neither engine saves during an apply before this much time has passed. */
const SAVE_INTERVAL_MS = 20_000;

describeSweep(Number(process.env.TFLEDGER_TEST_KILLS ?? 40));

describeEachEngine("the sweep's apply, when nothing kills it", (engine) => {
  it.each([[[]], [['--no-tap']]])('fails and needs no recovery, with the flags %j', async (flags) => {
    const { api, cli } = await siteFor(await Ledger.start(), engine, 'whole');
    api.fail({ where: (request) => isRefused(api, request) }, 400);
    expect((await cli.attempt(['apply', '-auto-approve', ...flags])).code).toBe(1);
    expect(api.requests.filter(({ method }) => method !== 'GET')).toHaveLength(MUTATIONS);
    expect((await cli.json(['runs']))[0]).toMatchObject({ status: 'failed', needsRecovery: false });
  });
});

describeEachEngine('an apply killed after the engine saved part of it', (engine) => {
  it('keeps what was saved and adds the rest', async () => {
    const [ledger, api] = await Promise.all([Ledger.start(), RestApi.start()]);
    const workspace = ledger.workspace(engine, 'part', {
      'main.tf': `${restapiRequirement()}${api.provider()}
        resource "terraform_data" "first" { input = timestamp() }
        resource "restapi_object" "thing" {
          count                   = 4
          path                    = "/things"
          data                    = "{}"
          ignore_server_additions = true
          depends_on              = [terraform_data.first]
        }`,
    });
    const hold = api.hold({ method: 'POST', skip: 3 });
    api.delay({ method: 'POST', times: 1 }, SAVE_INTERVAL_MS + 1000);
    const cli = ledger.cliIn(workspace);
    const apply = cli.spawn(['apply', '-auto-approve', '-parallelism=1']);
    await hold.reached;
    killEverything(apply);

    // The plan did not know the input of terraform_data, so only the saved version can supply it.
    expect(await cli.json(['recover', '--force', '--yes'])).toMatchObject({ notes: [], conflicts: [] });
    expect(await cli.json(['versions'])).toMatchObject([
      { event: 'StateWritten', objects: 2 },
      { event: 'StateRecovered', objects: 4, changes: { created: 2, updated: 0 } },
    ]);
  });
});
