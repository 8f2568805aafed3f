import fc from 'fast-check';
import { inScope } from './roles.js';

describe('scopes', () => {
  it.each([
    ['prod/*', 'prod/eu/network', true],
    ['prod/*', 'production/network', false],
    ['prod', 'prod/network', false],
    ['*/network', 'prod/network', true],
    ['a.b', 'axb', false],
    ['ab*bc', 'abc', false],
  ])('%s on %s is %s', (scope, state, expected) => expect(inScope(scope, state)).toBe(expected));

  it('matches as the equivalent regular expression does', () => {
    const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
    fc.assert(
      fc.property(text('a', 'b', '/', '*'), text('a', 'b', '/'), (scope, state) => {
        expect(inScope(scope, state)).toBe(new RegExp(`^${scope.replaceAll('*', '.*')}$`).test(state));
      }),
      { seed: 3, numRuns: 2000 },
    );
  });
});
