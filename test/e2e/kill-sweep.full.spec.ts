import { describeEachEngine, ENGINES, Ledger, RestApi, restapiRequirement } from '../support/index.js';
import {
  isRefused,
  killAndRecover,
  MUTATIONS,
  siteFor,
  sweepPoints,
  type KillPoint,
} from '../support/kill-sweep/index.js';
import { killEverything, SHORT_LEASE } from '../support/kills.js';

const SEED = Number(process.env.TFLEDGER_TEST_SEED ?? 1);
/** Shared between the engines. */
const KILLS = Number(process.env.TFLEDGER_TEST_KILLS ?? 40);
/** An apply that outlasts a snapshot mostly sleeps. */
const AT_ONCE = 10;
const BATCH_TIMEOUT_MS = 15 * 60_000;
/** Neither engine saves during an apply before this much time has passed. */
const SAVE_INTERVAL_MS = 20_000;

describeEachEngine(`applies killed at random points, seed ${SEED}`, (engine) => {
  const points = sweepPoints(
    SEED * ENGINES.length + ENGINES.indexOf(engine),
    Math.ceil(KILLS / ENGINES.length),
  );
  const batches = Array.from({ length: Math.ceil(points.length / AT_ONCE) }, (_, index) => {
    const batch = points.slice(index * AT_ONCE, (index + 1) * AT_ONCE);
    const late = batch.filter(({ stallAfter }) => stallAfter !== undefined).length;
    return { batch, first: index * AT_ONCE + 1, last: index * AT_ONCE + batch.length, late };
  });

  it.each(batches)(
    'recovers from kills $first to $last, $late of them after a snapshot',
    async ({ batch }) => {
      const shared = await Ledger.start(SHORT_LEASE);
      const failuresAt = async (point: KillPoint, index: number): Promise<string[]> => {
        const ledger = point.victim === 'server' ? await Ledger.start(SHORT_LEASE) : shared;
        return killAndRecover(ledger, engine, `sweep-${index}`, point).then(
          () => [],
          (error) => [`${JSON.stringify(point)}\n${error.stack}`],
        );
      };
      const failures = (await Promise.all(batch.map(failuresAt))).flat();
      if (failures.length > 0) throw new Error(failures.join('\n\n'));
    },
    BATCH_TIMEOUT_MS,
  );
});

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
