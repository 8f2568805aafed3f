import { ProtoMessage, ProviderSchema } from '#terraform';
import { checkAgainstSchemas } from './check-schema.js';
import { parseRules } from './file/parse-rules.js';

const { of } = ProtoMessage;
const attributes = Object.entries({
  body: 'string',
  size: 'number',
  object: 'dynamic',
  tags: ['map', 'string'],
  metadata: ['list', ['object', { name: 'string' }]],
  ports: ['set', ['object', { port: 'number' }]],
}).map(([name, type]) => of({ 1: name, 2: JSON.stringify(type) }));
const block = of({ 2: [...attributes, of({ 1: 'password_wo', 2: '"string"', 11: true })] });
const provider = new ProviderSchema(6, {
  schema: of({ 2: of({ 1: 'cloud_server', 2: of({ 2: block }) }) }).encode(),
});

function check(rule: object): string {
  try {
    checkAgainstSchemas(parseRules(JSON.stringify({ resources: { type: 'cloud_server', ...rule } }), 'r'), [
      provider,
    ]);
    return 'accepted';
  } catch (error: any) {
    return `${error.message} ${error.remedy}`;
  }
}
const waitFor = (path: string) => ({ wait_for: { fields: { [path]: '*' } } });

describe('rules against a schema', () => {
  it.each(['body.any[0].thing', 'object.a.b', 'tags["a/b"]', 'tags.a', 'metadata[0].name', 'ports[*].port'])(
    'accept %s',
    (path) => {
      expect(check(waitFor(path))).toBe('accepted');
    },
  );

  it.each([
    [{ type: 'cloud_sever' }, /^r:1: 'cloud_sever'.*Did you mean cloud_server\?/],
    [{ target: 'cloud_sever.a' }, /Did you mean cloud_server\?/],
    [waitFor('metdata[0].name'), /no attribute metdata\. Did you mean metadata\?/],
    [waitFor('metadata[0].nme'), /no attribute nme in metadata\[0\]\. Did you mean name\?/],
    [waitFor('metadata.name'), /metadata is a list\. Write metadata\[0\]\.name\./],
    [waitFor('ports[0].port'), /ports is a set\. Write ports\[\*\]\.port\./],
    [waitFor('size.x'), /size is a number/],
    [waitFor('tags'), /is a map, which no pattern can match/],
    [waitFor('password_wo'), /write-only in the provider/],
    [{ unordered: 'ports' }, /is a set, which has no order/],
    [{ unordered: { path: 'metadata', key: 'nam' } }, /an item of metadata.*Did you mean name\?/],
    [{ write_only: { path: 'tags', placeholder: 'x' } }, /cannot equal a placeholder/],
  ])('refuse %j', (rule, message) => expect(check(rule)).toMatch(message));
});
