import fc from 'fast-check';
import { inScope, may, requirePermission, type Principal } from './roles.js';

describe('several grants', () => {
  const caller: Principal = {
    actor: 'a',
    grants: [
      { role: 'writer', scope: 'dev/*' },
      { role: 'reader', scope: '*' },
    ],
  };

  it('answer for the state that is given, or else for that of the operation', () => {
    const onProd: Principal = { ...caller, purpose: { state: 'prod/a' } };
    expect([may(onProd, 'write'), may(onProd, 'query'), may(onProd, 'write', 'dev/a')]).toEqual([
      false,
      true,
      true,
    ]);
    expect(may({ ...caller, purpose: { state: 'dev/a' } }, 'write')).toBe(true);
  });

  it('give without a state only what all of them give', () => {
    expect([may(caller, 'write'), may(caller, 'query')]).toEqual([false, true]);
    expect(may({ actor: '', grants: [] }, 'query')).toBe(false);
  });

  it('name the role that falls short on the state', () => {
    expect(() => requirePermission(caller, 'write', 'prod/a')).toThrow(/reader role .* on prod\/a/);
  });
});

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
