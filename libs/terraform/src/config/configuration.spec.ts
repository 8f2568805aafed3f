import { withoutBackendSettings } from './backend-settings.js';
import { Configuration } from './configuration.js';

const configure = (modules: Record<string, string>, name = 'main.tf') =>
  new Configuration(new Map(Object.entries(modules).map(([path, text]) => [path, new Map([[name, text]])])));

const TARGETS = 'resource "t" "a" {}\nresource t b {}\ndata "t" "a" {}\n';

describe('the dependencies of a resource', () => {
  it.each([
    ['x = t.a.id', ['t.a']],
    ['x = (t\n  .a.\n  id)', ['t.a']],
    ['x = [\n  t.a[0].id,\n  data.t.a.id,\n]', ['data.t.a', 't.a']],
    ['x = "t.a.id $${t.a.id} \\" ${t.b.id}"', ['t.b']],
    ['x = "${join("}", ["${t.a.id}"])} %{ if t.b.on }y%{ endif }"', ['t.a', 't.b']],
    ['# t.a.id\n// t.a.id\n/* t.a.id\n} */ x = t.b.id', ['t.b']],
    ['x = <<-EOT\n  " t.a.id }\n  word\n  ${t.b.id}\n  EOT\ny = data.t.a.id', ['data.t.a', 't.b']],
    ['x = <<EOT\nEOT\ny = t.a.id', ['t.a']],
    ['x = var.v.t.a', []],
    ['dynamic "d" {\n for_each = t.a\n content { y = t.b.id }\n}', ['t.a', 't.b']],
  ])('are found in %j, with either line ending', (body, expected) => {
    const source = `resource "t" "user" {\n${body}\n}\n${TARGETS}`;
    for (const text of [source, `\ufeff${source.replaceAll('\n', '\r\n')}`]) {
      expect(configure({ '': text }).dependenciesOf('t.user')).toEqual(expected);
    }
  });

  it('are found in the JSON syntax', () => {
    const user = { x: { y: '${local.l}' }, z: 't.c', depends_on: ['t.b'], provisioner: [{ file: {} }] };
    const file = { locals: { l: '${t.a.id}' }, resource: { t: { a: {}, b: {}, c: {}, user } } };
    const configuration = configure({ '': JSON.stringify(file) }, 'main.tf.json');
    expect(configuration.dependenciesOf('t.user')).toEqual(['t.a', 't.b']);
    expect(configuration.resources.get('t.user')?.provisioned).toBe(true);
  });

  it("include the whole module when a key after a dot stands in the output's place", () => {
    const configuration = configure({
      '': 'module "m" { for_each = {} }\nresource "t" "user" { x = module.m.web.url }',
      m: `output "url" { value = t.a.id }\n${TARGETS}`,
    });
    expect(configuration.dependenciesOf('t.user')).toContain('module.m.t.a');
  });

  it('include what its provider is configured from', () => {
    const configuration = configure({
      '': `terraform {\n required_providers {\n k = { source = "acme/kube" }\n }\n}
           provider "k" {\n alias = "eu"\n host = t.a.id\n}\nresource "t" "user" {}\n${TARGETS}`,
    });
    configuration.useProvider('t.user', 'provider["example.com/acme/kube"].eu');
    expect(configuration.dependenciesOf('t.user')).toEqual(['t.a']);
  });
});

it('does not count a provisioner that runs on destruction', () => {
  const configuration = configure({
    '': 'resource "t" "a" {\n provisioner "local-exec" { when = destroy }\n}',
  });
  expect(configuration.resources.get('t.a')?.provisioned).toBe(false);
});

describe('withoutBackendSettings', () => {
  it('empties the block and keeps the lines', () => {
    const source =
      'terraform {\n  backend "http" {\n    password = "se}cret"\n  }\n}\nlocals { backend = "é" }\n';
    expect(withoutBackendSettings('main.tf', source)).toBe(
      'terraform {\n  backend "http" {\n\n}\n}\nlocals { backend = "é" }\n',
    );
  });

  it('empties it in JSON, and leaves other files alone', () => {
    const source = '{"terraform":[{"backend":{"http":{"password":"secret"}}}]}';
    expect(JSON.parse(withoutBackendSettings('a.tf.json', source))).toEqual({
      terraform: [{ backend: { http: {} } }],
    });
    expect(withoutBackendSettings('a.tf.json', '{"locals": {}}')).toBe('{"locals": {}}');
  });

  it('empties it under a repeated JSON key, and keeps every repeat', () => {
    const file = (backend: string, encryption: string) => `{
      "terraform": {"b\\u0061ckend": {"http": {${backend}}}},
      "locals": {"backend": {"http": {"a": "\\"terraform\\": {"}}},
      "terraform": {"encryption": [{${encryption}}], "required_version": ">= 1"},
      "locals": {"b": 1}
    }`;
    const source = file('"password": "se}\\"cret"', '"key_provider": {"pbkdf2": {"passphrase": "secret"}}');
    expect(withoutBackendSettings('a.tf.json', source)).toBe(file('', ''));
  });
});
