import { Unknown, type ValueType } from '#terraform';
import { completedBy, similarityOf } from './similarity.js';

const TAGS: ValueType = ['map', 'string'];
const RULES: ValueType = ['set', ['object', { port: 'number', id: 'string' }]];
const rule = (port: number, id: unknown = null) => ({ port, id });

describe('a value that was found', () => {
  it.each<[string, any, any, ValueType, string]>([
    ['a text that the provider was to choose', new Unknown(), 'x', 'string', 'same'],
    ['the zero value for null', null, '', 'string', 'same'],
    ['another text', 'a', 'b', 'string', 'different'],
    ['another number', 443, 80, 'number', 'different'],
    ['a switch that is not yet set', true, false, 'bool', 'unfinished'],
    ['no tags', { Name: 'a' }, {}, TAGS, 'lacking'],
    ['tags of its own', null, { Name: 'a' }, TAGS, 'extra'],
    ['one tag more', { Name: 'a' }, { Name: 'a', Team: 'b' }, TAGS, 'extra'],
    ['the rules in another order', [rule(1, new Unknown()), rule(2)], [rule(2), rule(1, 'r')], RULES, 'same'],
    ['some of the rules', [rule(1), rule(2)], [rule(2)], RULES, 'unfinished'],
    ['another rule', [rule(1)], [rule(2)], RULES, 'different'],
    ['a rule more, listed first', [rule(1)], [rule(2), rule(1)], RULES, 'extra'],
    ['a document that the API added to', '{"a": 1}', '{"id":"x","a":1}', 'string', 'same'],
    ['a document with another member', '{"a":1}', '{"a":2}', 'string', 'different'],
    ['a document with another switch', '{"a":true}', '{"a":false}', 'string', 'different'],
  ])('%s', (_name, sent, found, type, similarity) => {
    expect(similarityOf(sent, found, type)).toBe(similarity);
  });
});

it('completes what was sent with what the provider chose, and keeps what cannot be read', () => {
  const type: ValueType = [
    'object',
    { id: 'string', password: 'string', disks: ['list', RULES[1] as ValueType] },
  ];
  const sent = { id: new Unknown(), password: 'p', disks: [rule(1, new Unknown())] } as any;
  const found = { id: 'i', password: null, disks: [rule(0, 'd')] } as any;
  expect(completedBy(sent, found, type)).toEqual({ id: 'i', password: 'p', disks: [rule(1, 'd')] });
});
