import { Configuration } from './configuration.js';
import { withoutProvisioners } from './provisioners.js';

describe('withoutProvisioners', () => {
  it.each(['\n', '\r\n'])('blanks the blocks and keeps the other lines in place (%j)', (newline) => {
    const source = [
      '\ufeffresource "a" "b" {',
      '  provisioner = "an attribute"',
      '  provisioner /* { */ local-exec {',
      '    command = <<END',
      '}',
      'END',
      '  }',
      '  name = "provisioner \\"x\\" {}"',
      '}',
    ].join(newline);
    const lines = withoutProvisioners('main.tf', source).split('\n');
    expect(lines.map((line) => line.trim())).toEqual([
      'resource "a" "b" {',
      'provisioner = "an attribute"',
      ...Array(5).fill(''),
      'name = "provisioner \\"x\\" {}"',
      '}',
    ]);
  });

  it('takes them out of JSON, however they are spelt, and leaves a resource of that name', () => {
    const source = `{"resource": [{"a": {"provisioner": [{"n": 1, "provision\\u0065r": {"file": {}}}]}}],
      "removed": {"from": "a.b", "provisioner": {"file": {}}}}`;
    expect(JSON.parse(withoutProvisioners('main.tf.json', source))).toEqual({
      resource: [{ a: { provisioner: [{ n: 1, '//': null }] } }],
      removed: { from: 'a.b', '//': null },
    });
  });
});

describe('the definition of an attribute', () => {
  const source = `locals { name = "\${a.first.id}-x" }
resource "a" "first" { size = 1 }
resource "a" "b" {
  for_each = { k = "v" }
  name     = "\${local.name}\${each.value}"
  other    = 1
}`;
  const definition = (text: string) =>
    new Configuration(new Map([['', new Map([['main.tf', text]])]])).definitionOf('a.b', 'name');

  it.each([
    ['-x', '-y'],
    ['first.id', 'first.arn'],
    ['"v"', '"w"'],
  ])('changes when %s becomes %s', (from, to) => {
    expect(definition(source.replace(from, to))).not.toEqual(definition(source));
  });

  it.each([
    ['size = 1', 'size = 2'],
    ['other    = 1', 'other = 2'],
    ['name     =', '# A comment.\n name ='],
  ])('stays when %s becomes %j', (from, to) => {
    expect(definition(source.replace(from, to))).toEqual(definition(source));
  });
});
