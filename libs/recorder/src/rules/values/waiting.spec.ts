import { ExactNumber } from '#core';
import { Typed, Unknown, type ValueType } from '#terraform';
import { parseRules } from '../file/parse-rules.js';
import { fillUnknowns } from './fill-unknowns.js';
import { observe } from './waited-fields.js';

function statusOf(object: any, path: string, pattern: string) {
  const text = JSON.stringify({ resources: { type: 'a', wait_for: { fields: { [path]: pattern } } } });
  return observe(object, parseRules(text, 'r').resources[0]!.waitFor!.fields)[0]!.status;
}

describe('a waited field', () => {
  it.each([
    [{ a: 'not ready' }, 'a', 'ready', 'matched'],
    [{ a: 'not ready' }, 'a', '^ready$', 'pending'],
    [{ a: '' }, 'a', '*', 'matched'],
    [{ a: null }, 'a', '*', 'pending'],
    [{ a: [] }, 'a[0].ip', '*', 'pending'],
    [{ a: true }, 'a', '^true$', 'matched'],
    [{ a: 3 }, 'a', '^3$', 'matched'],
    [{ a: 0.5 }, 'a', '^0.500000$', 'matched'],
    [{ a: new ExactNumber('9007199254740993') }, 'a', '^9007199254740993$', 'matched'],
    [{ a: '{"b":{"c":"up"}}' }, 'a.b.c', 'up', 'matched'],
    [{ a: '{"b":{"c":"up"}}' }, 'a.b', '*', 'collection'],
    [{ a: ['up', 'up'] }, 'a[*]', 'up', 'matched'],
    [{ a: ['down', 'up'] }, 'a[*]', 'up', 'pending'],
    [{ a: [] }, 'a[*]', '*', 'pending'],
  ])('in %j at %s against %s is %s', (object, path, pattern, status) => {
    expect(statusOf(object, path, pattern)).toBe(status);
  });
});

describe('fillUnknowns', () => {
  const item: ValueType = ['object', { name: 'string', ip: 'string' }];
  const [planned, applied, read] = [
    { name: 'a', ip: new Unknown() },
    { name: 'a', ip: null },
    { name: 'renamed', ip: '10.0.0.1' },
  ];

  it('takes from the read only what the plan left unknown', () => {
    expect(fillUnknowns([planned], [applied], [read], ['list', item])).toEqual([
      { name: 'a', ip: '10.0.0.1' },
    ]);
  });

  it('leaves a set alone, as its items cannot be paired', () => {
    expect(fillUnknowns([planned], [applied], [read], ['set', item])).toEqual([applied]);
  });

  it('takes the type of a dynamic part along with its value', () => {
    const typed = (type: ValueType, a: any) => new Typed(['object', { a: type }], { a });
    const seen = typed(['object', { ready: 'string' }], { ready: 'yes' });
    expect(fillUnknowns(typed('dynamic', new Unknown()), typed(['object', {}], {}), seen, 'dynamic')).toEqual(
      seen,
    );
  });
});
