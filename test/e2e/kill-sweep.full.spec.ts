import { describeEachEngine, Ledger, RestApi, restapiRequirement } from '../support/index.js';
import { killAndRecover, killPoints, VICTIMS } from '../support/kill-sweep.js';
import { killEverything, SHORT_LEASE } from '../support/kills.js';

const SEED = Number(process.env.TFLEDGER_TEST_SEED ?? 1);
/** Neither engine saves during an apply before this much time has passed. */
const SAVE_INTERVAL_MS = 20_000;
const KILLS_PER_VICTIM = 4;

describeEachEngine(`applies killed at random points, seed ${SEED}`, (engine) => {
  const points = VICTIMS.flatMap((victim, index) =>
    killPoints(SEED * 100 + index * 2 + Number(engine === 'tofu'), victim, KILLS_PER_VICTIM),
  );

  it.each(points)(
    'recovers from a kill of $victim after $after mutations (effect: $afterEffect)',
    async (point) => {
      await killAndRecover(await Ledger.start(SHORT_LEASE), engine, 'sweep', point);
    },
  );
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
