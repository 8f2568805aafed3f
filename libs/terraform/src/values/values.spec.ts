import fc from 'fast-check';
import { ExactNumber, jsonEqual, parseJson } from '#core';
import { diffValues } from './diff.js';
import { embeddedJson } from './embedded-json.js';
import { parseFieldPath, parsePathPattern, printFieldPath } from './field-path.js';
import { expandPattern, valueAt, visitLeaves } from './walk.js';

const policy = (...actions: string[]) => JSON.stringify({ Statement: actions.map((Action) => ({ Action })) });

describe('field paths', () => {
  it('parses back whatever it prints', () => {
    const step = fc.oneof(
      fc.nat(),
      fc.string({ unit: 'binary' }),
      fc.constantFrom('a', '0', '*', '${', '__proto__'),
    );
    fc.assert(
      fc.property(fc.array(step), (path) => void expect(parseFieldPath(printFieldPath(path))).toEqual(path)),
      { seed: 3, numRuns: 300 },
    );
    expect(printFieldPath(['ingress', 0, 'tags', 'a/b'])).toBe('ingress[0].tags["a/b"]');
  });

  it('hints at brackets for a dotted index', () => {
    expect(() => parsePathPattern('metadata.0.name')).toThrow(
      expect.objectContaining({ code: 'bad_path', remedy: 'Write metadata[0].name.' }),
    );
  });

  it('steps into JSON-encoded strings, and never into prototypes', () => {
    const value = { policy: policy('get', 'put'), tags: {} };
    expect(valueAt(value, parseFieldPath('policy.Statement[1].Action'))).toBe('put');
    expect(valueAt(value, ['tags', 'constructor'])).toBeUndefined();
    expect(expandPattern(value, parsePathPattern('[*].Statement[*].Action')).map(printFieldPath)).toEqual([
      'policy.Statement[0].Action',
      'policy.Statement[1].Action',
    ]);
    const visited: string[] = [];
    visitLeaves(value, (_, path) => visited.push(printFieldPath(path)));
    expect(visited).toEqual(['policy', 'policy.Statement[0].Action', 'policy.Statement[1].Action']);
  });

  it.each(['plain', '12', '"a"', '{broken', '['.repeat(9999) + ']'.repeat(9999)])(
    'finds no embedded JSON in case %#',
    (text) => expect(embeddedJson(text)).toBeUndefined(),
  );
});

describe('diffs', () => {
  const rule = (port: number, note = '') => ({ cidr: ['10.0.0.0/8'], note, port });

  it('reports an inserted item once, and where a shifted item was', () => {
    expect(
      diffValues(
        [rule(80), rule(443), rule(8080)],
        [rule(22, 'ssh'), rule(80, 'web'), rule(443), rule(8080)],
      ),
    ).toEqual([
      { path: [0], after: rule(22, 'ssh') },
      { path: [1, 'note'], beforePath: [0, 'note'], before: '', after: 'web' },
    ]);
  });

  it('looks inside JSON-encoded strings, unless only their spacing differs', () => {
    expect(diffValues({ p: policy('get') }, { p: policy('put') })).toEqual([
      { path: ['p', 'Statement', 0, 'Action'], before: 'get', after: 'put' },
    ]);
    expect(diffValues({ p: '[1]' }, { p: '[ 1 ]' })).toEqual([
      { path: ['p'], before: '[1]', after: '[ 1 ]' },
    ]);
  });

  it('keeps every digit and the key __proto__', () => {
    expect(
      diffValues(parseJson('{"__proto__":9007199254740993}'), parseJson('{"__proto__":9007199254740992}')),
    ).toEqual([
      { path: ['__proto__'], before: new ExactNumber('9007199254740993'), after: 9007199254740992 },
    ]);
  });

  it('handles lists too long to align', () => {
    const numbers = (from: number) => Array.from({ length: 20_000 }, (_, index) => from + index);
    expect(diffValues(numbers(0), numbers(50_000))).toHaveLength(20_000);
    expect(diffValues(numbers(1), [0, ...numbers(1)])).toEqual([{ path: [0], after: 0 }]);
  });

  it('names only values that stand at its paths, and is empty only for equal values', () => {
    const { value } = fc.letrec<{ value: any }>((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, 1, 'a', '[1]', '[2,1]'),
        fc.array(tie('value'), { maxLength: 4 }),
        fc.dictionary(fc.constantFrom('a', 'b'), tie('value')),
      ),
    }));
    fc.assert(
      fc.property(value, value, (a, b) => {
        const changes = diffValues(a, b);
        expect(changes.length === 0).toBe(jsonEqual(a, b));
        for (const { path, beforePath, before, after } of changes) {
          if (before !== undefined) expect(valueAt(a, beforePath ?? path)).toEqual(before);
          if (after !== undefined) expect(valueAt(b, path)).toEqual(after);
        }
      }),
      { seed: 4, numRuns: 500 },
    );
  });
});
