import { describeEachEngine, Ledger } from '../support/index.js';
import { killAndRecover, killPoints, VICTIMS } from '../support/kill-sweep.js';
import { SHORT_LEASE } from '../support/kills.js';

const SEED = Number(process.env.TFLEDGER_TEST_SEED ?? 1);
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
