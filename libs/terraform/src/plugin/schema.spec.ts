import { hasMark, markedPaths, splitWriteOnly } from './marks.js';
import { ProtoMessage } from './protobuf.js';
import { ProviderSchema } from './schema.js';

const { of } = ProtoMessage;
const attribute = (name: string, flags = {}, type = '"string"') => of({ 1: name, 2: type, ...flags });
const nestedBlock = (name: string, nesting: number, inner: ProtoMessage) =>
  of({ 1: name, 2: of({ 2: inner }), 3: nesting });
const entry = (name: string, block: ProtoMessage) => of({ 1: name, 2: of({ 1: 3, 2: block }) });

const database = of({
  2: [
    attribute('password', { 7: true }),
    of({ 1: 'users', 10: of({ 1: attribute('key_wo', { 11: true }), 3: 4 }) }),
  ],
  3: [
    nestedBlock('rule', 2, attribute('token', { 7: true })),
    nestedBlock('grant', 3, attribute('token', { 7: true })),
    nestedBlock('extra', 2, attribute('any', {}, '"dynamic"')),
  ],
});
const provider = new ProviderSchema(6, {
  schema: of({ 2: [entry('db', database), entry('other', ProtoMessage.empty)] }).encode(),
  identities: of({ 1: of({ 1: 'db', 2: of({ 1: 2, 2: attribute('arn') }) }) }).encode(),
});
const schema = provider.find('resource', 'db')!;
const value = {
  password: null,
  users: { ann: { key_wo: 'k' }, bob: { key_wo: null } },
  rule: [{ token: 'a' }],
  grant: [{ token: 'b' }],
  extra: null,
};

describe('provider schemas', () => {
  it('implies the types of nested attributes and blocks', () => {
    expect(schema.version).toBe(3);
    expect(schema.type[1]).toEqual({
      password: 'string',
      users: ['map', ['object', { key_wo: 'string' }]],
      rule: ['list', ['object', { token: 'string' }]],
      grant: ['set', ['object', { token: 'string' }]],
      extra: 'dynamic',
    });
  });

  it('finds sensitive paths, and marks a set as a whole', () => {
    expect(markedPaths(schema, value, 'sensitive')).toEqual([['password'], ['rule', 0, 'token'], ['grant']]);
  });

  it('takes write-only values out of a configuration', () => {
    expect(splitWriteOnly(schema, value)).toEqual({
      rest: { ...value, users: { ann: { key_wo: null }, bob: { key_wo: null } } },
      writeOnly: [{ path: ['users', 'ann', 'key_wo'], value: 'k' }],
    });
  });

  it('reads the write-only flag of protocol 5, where protocol 6 has nested types', () => {
    const responses = { schema: of({ 2: entry('db', of({ 2: attribute('a', { 10: true }) })) }).encode() };
    expect(hasMark(new ProviderSchema(5, responses).find('resource', 'db')!, 'writeOnly')).toBe(true);
  });

  it('cuts itself down to the types in use', () => {
    const subset = new ProviderSchema(6, provider.subset(['db']));
    expect(subset.types('resource')).toEqual(['db']);
    expect(subset.find('identity', 'db')).toMatchObject({ version: 2, type: ['object', { arn: 'string' }] });
  });
});
