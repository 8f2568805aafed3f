import { describeWithTools, type EngineRelease, Ledger } from '../support/index.js';
import { OTHER_BACKENDS, type OtherBackend } from '../support/other-backends.js';
import { play, type Scenario } from './scenario.js';

function has(engine: EngineRelease, { since }: Scenario): boolean {
  const [name, version] = engine.split('-') as ['terraform' | 'tofu', string?];
  const minor = version === undefined ? Infinity : Number(version.split('.')[1]);
  return !since || minor >= (since[name] ?? NaN);
}

/** Plays each scenario under the plain engine and under tfledger, and expects the same of both. */
export function describeAgainstPlain(
  engines: readonly EngineRelease[],
  scenarios: Scenario[],
  on?: keyof typeof OTHER_BACKENDS,
): void {
  let ledger: Ledger;
  beforeAll(async () => void (ledger = await Ledger.start()));

  for (const engine of engines) {
    const programs = [engine, 'python3', ...(on ? OTHER_BACKENDS[on].programs : [])];
    describeWithTools(programs, `tfledger and the plain engine${on ? ` on ${on}` : ''} (${engine})`, () => {
      // One for each side, since moto may fail one of two requests that come at once.
      let backends: (OtherBackend | 'none' | undefined)[];
      const start = async () => (on === 'local' ? 'none' : on && OTHER_BACKENDS[on].start());
      beforeAll(async () => void (backends = await Promise.all([start(), start()])));
      const named = scenarios
        .filter((scenario) => has(engine, scenario))
        .map((one) => [one.name, one] as const);
      it.each(named)('%s', async (_name, scenario) => {
        const [expected, recorded] = await Promise.all(
          (['plain', 'tfledger'] as const).map((side, index) =>
            play(ledger, engine, side, scenario, backends[index]),
          ),
        );
        expect(recorded).toEqual(expected);
      });
    });
  }
}
