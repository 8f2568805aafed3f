import { describeWithTools, type EngineRelease, Ledger } from '../support/index.js';
import { play, type Scenario } from './scenario.js';

function has(engine: EngineRelease, { since }: Scenario): boolean {
  const [name, version] = engine.split('-') as ['terraform' | 'tofu', string?];
  const minor = version === undefined ? Infinity : Number(version.split('.')[1]);
  return !since || minor >= (since[name] ?? NaN);
}

/** Plays each scenario under the plain engine and under tfledger, and expects the same of both. */
export function describeAgainstPlain(engines: readonly EngineRelease[], scenarios: Scenario[]): void {
  let ledger: Ledger;
  beforeAll(async () => void (ledger = await Ledger.start()));

  for (const engine of engines) {
    describeWithTools([engine, 'python3'], `tfledger and the plain engine (${engine})`, () => {
      const named = scenarios
        .filter((scenario) => has(engine, scenario))
        .map((one) => [one.name, one] as const);
      it.each(named)('%s', async (_name, scenario) => {
        const [expected, recorded] = await Promise.all(
          (['plain', 'tfledger'] as const).map((side) => play(ledger, engine, side, scenario)),
        );
        expect(recorded).toEqual(expected);
      });
    });
  }
}
