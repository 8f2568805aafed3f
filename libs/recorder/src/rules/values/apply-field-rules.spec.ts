import fc from 'fast-check';
import type { FieldRule } from '#recording';
import { decodeMsgpack, encodeMsgpack, parsePathPattern, Typed, Unknown, type PluginValue } from '#terraform';
import { applyFieldRules } from './apply-field-rules.js';
import { placeholdersIn } from './placeholders.js';

const MASK = '***';
const masked = (path: string): FieldRule => ({
  rule: 'write_only',
  path: parsePathPattern(path),
  placeholder: MASK,
});
const writeOnly = (path: string): FieldRule => ({ rule: 'write_only', path: parsePathPattern(path) });
const unordered = (path: string, key?: string): FieldRule => ({
  rule: 'unordered',
  path: parsePathPattern(path),
  key: key ? [key] : undefined,
});
const corrected = (known: PluginValue, answer: PluginValue, ...fieldRules: FieldRule[]): any =>
  applyFieldRules(known, answer, fieldRules).value;

describe('write_only', () => {
  it('keeps the known value for a placeholder, and believes any other', () => {
    expect(applyFieldRules({ t: 's', n: 1 }, { t: MASK, n: 2 }, [masked('t')])).toEqual({
      value: { t: 's', n: 2 },
      uses: [{ rule: 'write_only', path: ['t'] }],
    });
    expect(corrected({ t: 's' }, { t: 'other' }, masked('t'))).toEqual({ t: 'other' });
    expect(corrected({ t: 's' }, { t: null }, masked('t'))).toEqual({ t: null });
    expect(corrected({ t: 's' }, null, writeOnly('t'))).toBeNull();
  });

  it.each([{ k: null }, { k: '' }, { k: 'hashed' }, {}])(
    'without a placeholder keeps it for %j',
    (answer) => {
      expect(corrected({ k: 'key' }, answer as PluginValue, writeOnly('k'))).toEqual({ k: 'key' });
    },
  );

  it('keeps a removed value removed, and shows an entry that somebody added', () => {
    expect(corrected({ d: '{"a":1}' }, { d: '{"a":1,"t":"***"}' }, masked('d.t'))).toEqual({ d: '{"a":1}' });
    expect(corrected({ m: { a: 's' } }, { m: { a: MASK, b: MASK } }, masked('m[*]'))).toEqual({
      m: { a: 's', b: MASK },
    });
  });

  it('gives JSON its known spelling back, and keeps every digit when it differs', () => {
    const known = { d: '{ "t": "\\u003cs", "n": 9007199254740993 }' };
    expect(corrected(known, { d: '{"n":9007199254740993,"t":"***"}' }, masked('d.t'))).toEqual(known);
    expect(corrected(known, { d: '{"n":9007199254740995,"t":"***"}' }, masked('d.t')).d).toBe(
      '{"n":9007199254740995,"t":"<s"}',
    );
  });

  it('leaves an answer that needs nothing exactly as it is', () => {
    const answer = { d: '{ "t": "s", "l": [1, 2] }' };
    expect(applyFieldRules({ d: '{"l":[1,2],"t":"s"}' }, answer, [masked('d.t'), unordered('d.l')])).toEqual({
      value: answer,
      uses: [],
    });
  });

  it('never puts an unknown value into an answer', () => {
    expect(corrected({ t: new Unknown() }, { t: 'made' }, writeOnly('t'))).toEqual({ t: 'made' });
  });

  it('does not give an item the secret of one that was removed', () => {
    const known = {
      u: [
        { n: 'a', p: '1' },
        { n: 'b', p: '2' },
      ],
    };
    expect(corrected(known, { u: [{ n: 'b', p: MASK }] }, masked('u[*].p'))).toEqual({
      u: [{ n: 'b', p: '2' }],
    });
  });

  it('finds the placeholders that remain', () => {
    const object = { d: '{"u":[{"p":"s"},{"p":"***"}]}', k: MASK };
    expect(placeholdersIn(object, [masked('d.u[*].p'), writeOnly('k')])).toEqual([['d', 'u', 1, 'p']]);
  });

  it('keeps the type of a dynamic value true to it', () => {
    const known = new Typed(['object', { l: ['tuple', ['string', 'number']], k: 'string' }], {
      l: ['a', 1],
      k: 'key',
    });
    const answer = new Typed(['object', { l: ['tuple', ['number', 'string']] }], { l: [1, 'a'] });
    const { o } = corrected({ o: known }, { o: answer }, unordered('o.l'), writeOnly('o.k'));
    expect(decodeMsgpack(encodeMsgpack(o), 'dynamic')).toEqual(known);
  });
});

describe('unordered', () => {
  const item = fc.oneof(
    fc.constantFrom('a', 'b', 'c', '1', 1, null),
    fc.record({ x: fc.nat(2) }, { noNullPrototype: true }),
  );
  const list = fc.array(item, { maxLength: 12 });
  const shuffled = <T>(items: T[]) => fc.shuffledSubarray(items, { minLength: items.length });
  const reorder = (existing: any[], returned: any[]): any[] =>
    corrected({ l: existing }, { l: returned }, unordered('l')).l;
  const texts = (items: any[]) => items.map((value) => JSON.stringify(value));
  const check = (property: fc.IProperty<any>) => fc.assert(property, { seed: 6, numRuns: 300 });

  /** Takes one copy of each of `taken` out of `items`. */
  function split(items: string[], taken: string[]) {
    const pool = [...taken];
    const isTaken = items.map((text) => pool.includes(text) && pool.splice(pool.indexOf(text), 1).length > 0);
    return { common: items.filter((_, at) => isTaken[at]), rest: items.filter((_, at) => !isTaken[at]) };
  }

  it('undoes any permutation, also inside JSON text', () => {
    const pair = list.chain((items) => fc.tuple(fc.constant(items), shuffled(items)));
    check(
      fc.property(pair, ([existing, returned]) => {
        expect(reorder(existing, returned)).toEqual(existing);
        const known = { d: JSON.stringify({ l: existing }) };
        expect(corrected(known, { d: JSON.stringify({ l: returned }) }, unordered('d.l'))).toEqual(known);
      }),
    );
  });

  it('neither loses nor invents an item', () => {
    check(
      fc.property(list, list, (a, b) => void expect(texts(reorder(a, b)).sort()).toEqual(texts(b).sort())),
    );
  });

  it('puts the surviving items in their existing order, and then the new ones as they came', () => {
    check(
      fc.property(list, list, (existing, returned) => {
        const [before, now] = [texts(existing), texts(returned)];
        expect(texts(reorder(existing, returned))).toEqual([
          ...split(before, now).common,
          ...split(now, before).rest,
        ]);
      }),
    );
  });

  it('is stable once its result is the existing list', () => {
    check(fc.property(list, list, (a, b) => void expect(reorder(reorder(a, b), b)).toEqual(reorder(a, b))));
  });

  it('keeps the place and the secret of an item with a key, whatever else changed', () => {
    const pair = fc.uniqueArray(fc.nat(50)).chain((ids) => fc.tuple(fc.constant(ids), shuffled(ids)));
    check(
      fc.property(pair, ([ids, order]) => {
        const known = { l: ids.map((id) => ({ id, size: 0, p: `s${id}` })) };
        const answer = { l: order.map((id) => ({ id, size: id % 2, p: MASK })) };
        const { l } = corrected(known, answer, unordered('l', 'id'), masked('l[*].p'));
        expect(l).toEqual(ids.map((id) => ({ id, size: id % 2, p: `s${id}` })));
      }),
    );
  });

  it('recognises items through their masked and their unordered parts', () => {
    const known = {
      l: [
        { z: [1, 2], p: 'a' },
        { z: [3, 4], p: 'b' },
      ],
    };
    const answer = {
      l: [
        { z: [4, 3], p: MASK },
        { z: [2, 1], p: MASK },
      ],
    };
    expect(corrected(known, answer, unordered('l'), unordered('l[*].z'), masked('l[*].p'))).toEqual(known);
  });
});
