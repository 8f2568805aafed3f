import { verdictsOf } from './verdicts.js';

const CLEAN = { states: 3, violations: 0, hidden: 0, pending: 0, problemCount: 0 };

describe("a check's verdicts", () => {
  it.each([
    [{}, false, ['passing']],
    [{}, true, ['not known for every state']],
    [{ states: 0 }, false, ['applies to no state']],
    [{ hidden: 1 }, false, ['cannot judge 1 object with secret values']],
    [{ pending: 1 }, false, ['pending on 1 state']],
    [{ problemCount: 2 }, false, ['could not run on 2 states']],
    [{ violations: 1, pending: 2 }, false, ['1 violation', 'pending on 2 states']],
  ])('for %j, with states unread: %s', (counts, lacksStates, words) =>
    expect(verdictsOf({ ...CLEAN, ...counts }, lacksStates).map(([, text]) => text)).toEqual(words),
  );
});
