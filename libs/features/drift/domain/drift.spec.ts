import fc from 'fast-check';
import type { JsonValue } from '#core';
import { printFieldPath } from '#terraform';
import { suggestRule } from '../suggested-rule.js';
import { absorbedPaths, isAbsorbed } from './absorption.js';
import type { Observation } from './events.js';
import { judge, judgeDrift, overallKind } from './judge.js';
import { observe, signatureOf } from './observe.js';
import { rebase } from './rebase.js';

const NO_WRITE_ONLY = { placeholders: [], kept: [] };
const MASK = '*****FILTERED*****';
const drift = (before: JsonValue, after: JsonValue, more: object = {}): Observation => ({
  ...{ address: 'x.a', type: 'x', beforeMarks: [], afterMarks: [], unreadables: NO_WRITE_ONLY },
  ...{ before, after, ...more },
});
const kindOf = (before: JsonValue, after: JsonValue) =>
  overallKind(judge({ a: before }, { a: after }, NO_WRITE_ONLY));

describe('kinds of drift', () => {
  it.each<[JsonValue, JsonValue, string]>([
    [22, 3389, 'changed'],
    [null, {}, 'formatting'],
    [null, false, 'changed'],
    ['{"a": 1}', '{"a":1}', 'formatting'],
    [['x', 'y'], ['y', 'x'], 'order-only'],
    [['x', 'x', 'y'], ['y', 'y', 'x'], 'changed'],
    [['x', 'y'], ['y', 'x', 'z'], 'changed'],
    ['{"zones":["x","y"]}', '{"zones":["y","x"]}', 'order-only'],
    ['s3cret', MASK, 'placeholder'],
    ['s3cret', '<redacted>', 'placeholder'],
    ['sk-live-1234', 'sk-********1234', 'placeholder'],
    [null, MASK, 'changed'],
    ['public', 'hidden', 'changed'],
    ['read', '*', 'changed'],
    ['0 1 * * *', '* * * * *', 'changed'],
    [
      [
        { n: 'a', t: 's1' },
        { n: 'b', t: 's2' },
      ],
      [
        { n: 'b', t: MASK },
        { n: 'a', t: MASK },
      ],
      'order-only',
    ],
    ['[x y]', '[y x]', 'order-only'],
    ['[x y]', '[x z]', 'changed'],
    ['[allow] a [deny] b [end]', '[allow] b [deny] a [end]', 'changed'],
    ['map[n:1 t:s3cret]', `map[n:1 t:${MASK}]`, 'placeholder'],
    ['[map[n:a p:1] map[n:b p:2]]', '[map[n:a p:2] map[n:b p:1]]', 'changed'],
  ])('%j to %j is %s', (before, after, kind) => expect(kindOf(before, after)).toBe(kind));

  it("knows a rule's own placeholder, and copies of what it says is unreadable", () => {
    const unreadables = { placeholders: ['n/a'], kept: [{ name: 'key', value: 'k' }] };
    const judged = judge({ t: 's1', copy: '{"key":"k"}' }, { t: 'n/a', copy: '{}' }, unreadables);
    expect(judged.map(({ kind }) => kind)).toEqual(['placeholder', 'placeholder']);
    expect(judge({ other: { key: 'a' } }, { other: { key: 'b' } }, unreadables)).toMatchObject([
      { kind: 'changed' },
    ]);
  });

  it('takes any shuffle for the same harmless finding, and any addition for a real one', () => {
    const lists = fc.uniqueArray(fc.record({ port: fc.nat() }), {
      minLength: 2,
      selector: ({ port }) => port,
    });
    const shuffled = lists.chain((list) =>
      fc.tuple(fc.constant(list), fc.shuffledSubarray(list, { minLength: list.length })),
    );
    fc.assert(
      fc.property(shuffled, ([list, other]) => {
        fc.pre(JSON.stringify(list) !== JSON.stringify(other));
        expect(signatureOf(drift({ list }, { list: other }))).toBe(
          signatureOf(drift({ list }, { list: list.toReversed() })),
        );
        expect(kindOf(list, other)).toBe('order-only');
        expect(kindOf(list, [...other.slice(1), { port: -1 }])).toBe('changed');
      }),
      { seed: 5 },
    );
  });

  it('calls a vanished object deleted', () =>
    expect(overallKind(judgeDrift(drift({ a: 1 }, null)))).toBe('deleted'));
});

describe('what a version takes in', () => {
  const before = { ports: [443], tag: 'a', size: 1 };
  const opened = drift(before, { ...before, ports: [22, 443] });

  it.each<[string, JsonValue | undefined, boolean]>([
    ['takes in the port', { ...before, ports: [22, 443] }, true],
    ['takes it in and adds another', { ...before, ports: [22, 443, 8080] }, true],
    ['changes something else', { ...before, size: 2 }, false],
    ['sets other ports', { ...before, ports: [8080] }, false],
    ['drops the object', undefined, false],
  ])('when it %s', (_what, after, absorbs) => expect(isAbsorbed(opened, before, after)).toBe(absorbs));

  it('absorbs a deletion by dropping the object, and not by making a new one', () => {
    expect(isAbsorbed(drift(before, null), before, undefined)).toBe(true);
    expect(isAbsorbed(drift(before, null), before, { ...before, tag: 'new' })).toBe(false);
  });

  it('finds the first item of a new list among others', () => {
    const paths = absorbedPaths(
      drift({ ports: null }, { ports: [443] }),
      { ports: [] },
      { ports: [22, 443] },
    );
    expect(paths.map(printFieldPath)).toEqual(['ports[1]']);
  });

  it("tells the outside change from the apply's own", () => {
    const paths = absorbedPaths(opened, before, { ports: [22, 443, 8080], tag: 'b', size: 1 });
    expect(paths.map(printFieldPath)).toEqual(['ports[0]']);
  });
});

describe("an apply's own change", () => {
  it.each<[JsonValue, JsonValue, JsonValue, JsonValue]>([
    [[443], [22, 443], [22, 443, 8080], [443, 8080]],
    [[443], [22, 443], [443], [443]],
    [[80, 443], [443], [80, 443], [80, 443]],
    [
      { a: 1, b: 1 },
      { a: 2, b: 1 },
      { a: 2, b: 3 },
      { a: 1, b: 3 },
    ],
    [[{ a: 1, b: 1 }], [{ a: 2, b: 1 }], [{ a: 2, b: 3 }], [{ a: 1, b: 3 }]],
    ['{"a":1,"b":1}', '{"a":2,"b":1}', '{"a":2,"b":3}', '{"a":1,"b":3}'],
    ['old', 'by hand', 'new', 'new'],
    [null, { x: 'by hand' }, { x: 'by hand', y: 'new' }, { y: 'new' }],
  ])('makes of %j, with %j becoming %j, %j', (base, from, to, expected) =>
    expect(rebase(base, from, to)).toEqual(expected),
  );
});

it('remembers what was expected of an object that only seemed gone', () => {
  const [old, drifted] = [
    { id: 'a', port: 443 },
    { id: 'a', port: 22 },
  ];
  const look = { ...drift(null, null), stored: drifted };
  const open = (observation: Observation) => ({ finding: { ...observation, id: 1, signature: '' } });
  const gone = observe({ ...look, real: null }, open(drift(old, drifted))).observation!;
  expect(observe({ ...look, real: drifted }, open(gone)).observation).toMatchObject({
    before: old,
    after: drifted,
  });
});

describe('differences that are declared harmless', () => {
  const harmless = [
    { path: 'status', kind: 'computed' },
    { path: 'rule[*].hits', kind: 'computed' },
    { path: 'tags.Owner', kind: 'ignored' },
  ];
  const before = {
    status: 'a',
    tags: { Owner: 'a', Team: 'a' },
    rule: [
      { port: 1, hits: 0 },
      { port: 2, hits: 0 },
    ],
  };
  const kindsAfter = (changes: object) =>
    judgeDrift(drift(before, { ...before, ...changes }, { harmless })).map(({ kind }) => kind);

  it('are those paths, and nothing beside them', () => {
    expect(kindsAfter({ status: 'b', tags: { Owner: 'b', Team: 'a' } })).toEqual(['computed', 'ignored']);
    expect(kindsAfter({ tags: { Owner: 'b', Team: 'b' } })).toEqual(['ignored', 'changed']);
    expect(
      kindsAfter({
        rule: [
          { port: 1, hits: 5 },
          { port: 2, hits: 0 },
        ],
      }),
    ).toEqual(['computed']);
    expect(
      kindsAfter({
        rule: [
          { port: 22, hits: 5 },
          { port: 2, hits: 0 },
        ],
      }),
    ).toEqual(['changed']);
    expect(overallKind(judgeDrift(drift(before, null, { harmless: [{ path: '', kind: 'ignored' }] })))).toBe(
      'deleted',
    );
  });
});

describe('suggested rules', () => {
  it('name the rule for what the configuration sets, and no part of a secret', () => {
    const [before, after] = ['{"t":"sk-live-1234","z":[1,2]}', '{"t":"sk-****1234","z":[2,1]}'];
    expect(
      suggestRule(
        drift({ data: before, copy: before }, { data: after, copy: after }, { recurring: ['data'] }),
        (path) => path,
      ),
    ).toBe(
      '# tfledger.yaml\nresources:\n  - type: x\n    write_only: [{ path: "data.t" }]\n    unordered: ["data.z"]',
    );
  });

  it('keep a key that looks like an index', () => {
    const [before, after] = ['s3cret', MASK].map((value) => ({ m: [{ 'users[0]': value }] }));
    expect(suggestRule(drift(before!, after!, { recurring: ['m'] }), (path) => path)).toContain(
      JSON.stringify('m[*]["users[0]"]'),
    );
  });

  it('leave a real difference to the engine', () => {
    expect(
      suggestRule(drift({ name: 'A' }, { name: 'a' }, { recurring: ['name'] }), (path) => path),
    ).toContain('ignore_changes = [name]');
  });
});
