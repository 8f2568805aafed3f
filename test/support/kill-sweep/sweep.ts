import { SHORT_LEASE } from '../kills.js';
import { Ledger } from '../ledger.js';
import { OTHER_BACKENDS } from '../other-backends.js';
import { describeEachEngine } from '../suites.js';
import { ENGINES, type Engine } from '../workspace.js';
import { killAndRecover } from './kill.js';
import { sweepPoints, type KillPoint } from './points.js';

const SEED = Number(process.env.TFLEDGER_TEST_SEED ?? 1);
/** An apply that outlasts a snapshot mostly sleeps. */
const AT_ONCE = 10;
const BATCH_TIMEOUT_MS = 15 * 60_000;

/** `kills` are shared between the engines. Without `on`, the ledger hosts the state. */
export function describeSweep(kills: number, on?: keyof typeof OTHER_BACKENDS): void {
  const seed = SEED + (on ? 100 * (Object.keys(OTHER_BACKENDS).indexOf(on) + 1) : 0);
  const suite = (engine: Engine) => {
    const points = sweepPoints(
      seed * ENGINES.length + ENGINES.indexOf(engine),
      Math.ceil(kills / ENGINES.length),
    );
    const batches = Array.from({ length: Math.ceil(points.length / AT_ONCE) }, (_, index) => {
      const batch = points.slice(index * AT_ONCE, (index + 1) * AT_ONCE);
      const late = batch.filter(({ stallAfter }) => stallAfter !== undefined).length;
      return { batch, first: index * AT_ONCE + 1, last: index * AT_ONCE + batch.length, late };
    });

    it.each(batches)(
      'recovers from kills $first to $last, $late of them after a snapshot',
      async ({ batch }) => {
        const [shared, backend] = await Promise.all([
          Ledger.start(SHORT_LEASE),
          on && OTHER_BACKENDS[on].start(),
        ]);
        const failuresAt = async (point: KillPoint, index: number): Promise<string[]> => {
          const ledger = point.victim === 'server' ? await Ledger.start(SHORT_LEASE) : shared;
          return killAndRecover(ledger, engine, `sweep_${index}`, point, backend).then(
            () => [],
            (error) => [`${JSON.stringify(point)}\n${error.stack}`],
          );
        };
        const failures = (await Promise.all(batch.map(failuresAt))).flat();
        if (failures.length > 0) throw new Error(failures.join('\n\n'));
      },
      BATCH_TIMEOUT_MS,
    );
  };
  describeEachEngine(
    `applies killed at random points${on ? ` on ${on}` : ''}, seed ${SEED}`,
    suite,
    on && OTHER_BACKENDS[on].programs,
  );
}
