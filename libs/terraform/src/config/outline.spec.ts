import { parse } from '@cdktf/hcl2json';
import fc from 'fast-check';
import {
  encryptionBlocks,
  encryptionBlocksInVariable,
  declaredBackends,
  withoutBackendSettings,
} from './backend-settings.js';
import { declaresEphemeralValues, parseLockFile } from './declarations.js';
import { outlineOf, type OutlineBlock } from './outline.js';
import { withoutProvisioners } from './provisioners.js';

// hcl2json is HashiCorp's own parser, compiled to WebAssembly. It gives the expected values here.

const DECOYS = ['}', '{', 'terraform {', "backend 'x' {", '#', '//', '/*', '*/', '<<END', '=', 'é😀', ' '];
const TEMPLATE_ESCAPES = ['$${', '%%{', '$$${', '$', '%', '$$'];
const HEREDOC_LINES = ['"', '\\', 'ENDS', 'END x', 'x END', '\ufeffEND', '', 'terraform { backend "s3" {'];

const joined = (part: fc.Arbitrary<string>, separator = '', maxLength = 3) =>
  fc.array(part, { maxLength }).map((parts) => parts.join(separator));
const decoy = fc.constantFrom(...DECOYS, ...TEMPLATE_ESCAPES);
const gap = fc.constantFrom(' ', '\t', ' /* } " */ ', ' /* {\n<<END\n */ ');
const lineEnd = fc.constantFrom('\n', '\n\n', ' # } " /*\n', ' // { <<END\n', '\n/* terraform {\n*/\n');

const { body } = fc.letrec<Record<string, string>>((tie) => ({
  interpolation: fc.oneof(
    tie('expression').map((inner) => `\${${inner}}`),
    tie('expression').map((inner) => `\${~ ${inner} /* } */ ~}`),
    fc.tuple(tie('expression'), decoy).map(([test, text]) => `%{ if ${test} }${text} %{ endif }`),
  ),
  quoted: joined(fc.oneof(decoy, fc.constantFrom('\\"', '\\\\', '\\n'), tie('interpolation'))).map(
    (text) => `"${text}"`,
  ),
  heredoc: fc
    .tuple(
      fc.constantFrom('<<', '<<-'),
      joined(
        fc.oneof(decoy, fc.constantFrom(...HEREDOC_LINES), tie('interpolation')).map((line) => `${line}\n`),
      ),
      fc.constantFrom('END', '  END', '\tEND ', '\u0085END', '\u00a0END'),
    )
    .map(([start, lines, end]) => `${start}END\n${lines}${end}\n`),
  expression: fc.oneof(
    { maxDepth: 3, depthIdentifier: 'expression' },
    fc.constantFrom('1e3', 'var.a', 'a == b', 'a <= b ? c : d', '""', 'provider::p::f(1)', 'a[*].b'),
    tie('quoted'),
    tie('heredoc').map((text) => `(${text})`),
    joined(tie('expression'), ',\n').map((items) => `[${items}]`),
    tie('expression').map((value) => `{\n backend = ${value}\n "}" : 1 }`),
    tie('expression').map((value) => `{ for k, v in x : k => ${value} }`),
  ),
  attributes: fc
    .array(fc.tuple(gap, fc.oneof(tie('expression'), tie('heredoc')), lineEnd), { maxLength: 2 })
    .map((all) => all.map(([space, value, end], at) => `a${at}${space}= ${value}${end}`).join('')),
  body: fc
    .tuple(tie('attributes'), fc.option(tie('attributes')), gap)
    .map(([own, inner, space]) => own + (inner === null ? '' : `nested${space}{\n${inner}}\n`)),
}));

const SECRET = 'password = "CANARY"\n';
const block = (heading: fc.Arbitrary<string>, content: fc.Arbitrary<string>) =>
  fc
    .tuple(heading, gap, content, lineEnd)
    .map(([head, space, text, end]) => `${head}${space}{\n${text}}${end}`);
const settings = fc.oneof(
  block(
    fc.constantFrom('backend "http"', 'backend http', 'cloud', 'encryption'),
    body.map((text) => text + SECRET),
  ),
  fc.constant('backend "http" { password = "CANARY" }\n'),
  block(fc.constant('required_providers'), body),
);
const provisioners = joined(
  block(fc.constantFrom('provisioner "file"', 'provisioner /* x */ file'), body),
  '',
  2,
);
const file = fc
  .tuple(
    fc.constantFrom('', '\ufeff'),
    joined(
      fc.oneof(
        block(fc.constant('terraform'), joined(settings, '', 2)),
        block(fc.constant('locals'), body),
        block(
          fc.constant('resource "a" b'),
          fc.tuple(provisioners, body).map((parts) => parts.join('')),
        ),
      ),
    ),
    fc.constantFrom('\n', '\r\n'),
  )
  .map(([mark, text, newline]) => mark + text.replaceAll('\n', newline));

/** Laid out as hcl2json does, with true for each attribute's value. */
function shapeOf({ attributes, blocks }: OutlineBlock): any {
  const shape: any = Object.fromEntries([...attributes.keys()].map((name) => [name, true]));
  for (const inner of blocks) {
    const names = [inner.type, ...inner.labels];
    const parent = names.slice(0, -1).reduce((outer, name) => (outer[name] ??= {}), shape);
    (parent[names.at(-1)!] ??= []).push(shapeOf(inner));
  }
  return shape;
}

const edited = (value: any, edit: (name: string, member: any) => any) =>
  JSON.parse(JSON.stringify(value), (name, member) => edit(name, member));

describe("the outline, beside HashiCorp's parser", () => {
  const RUNS = 300;
  const check = async (verify: (source: string, expected: any) => Promise<void> | void) => {
    let accepted = 0;
    const property = fc.asyncProperty(file, async (source) => {
      // Neighbouring decoys may add up to a syntax error.
      const expected = await parse('main.tf', source).catch(() => undefined);
      if (!expected) return;
      accepted++;
      await verify(source, expected);
    });
    await fc.assert(property, { seed: 1, numRuns: RUNS });
    expect(accepted).toBeGreaterThan(RUNS / 2);
  };

  it('has the same blocks, labels and attributes', () =>
    check((source, expected) => {
      const withoutValues = edited(expected, (name, value) => /^(a\d|password)$/.test(name) || value);
      expect(shapeOf(outlineOf('main.tf', source))).toEqual(withoutValues);
    }));

  it('loses all the backend settings, and nothing else', () =>
    check(async (source, expected) => {
      const stripped = withoutBackendSettings('main.tf', source);
      expect(stripped).not.toContain('CANARY');
      expect(stripped.split('\n')).toHaveLength(source.split('\n').length);
      const emptied = edited(expected, (name, value) =>
        ['http', 'cloud', 'encryption'].includes(name) ? value.map(() => ({})) : value,
      );
      expect(await parse('main.tf', stripped)).toEqual(emptied);
    }));

  it('loses all the provisioners, and nothing else', () =>
    check(async (source, expected) => {
      expect(await parse('main.tf', withoutProvisioners('main.tf', source))).toEqual(
        edited(expected, (name, value) => (name === 'provisioner' ? undefined : value)),
      );
    }));

  it('reads a lock file', async () => {
    const source = `# provider "a/b/old" { version = "0.1.0" }
provider "registry.example/a/b" { /* } */
  constraints = "~> 1.0" # version = "9.9.9"
  version     = "1.2.3"
  hashes = [
    "h1:one=", // "h1:commented=",
    "zh:two",
  ]
}\r\n`;
    const [{ version, hashes }] = (await parse('lock.hcl', source)).provider['registry.example/a/b'];
    expect(parseLockFile(source)).toEqual([{ source: 'registry.example/a/b', version, hashes }]);
  });
});

describe('what a file declares', () => {
  it.each([
    ['a.tf', 'terraform {\n backend /* ours */ http {}\n}', true],
    ['a.tf', '# backend "http" {}\nterraform {\n backend "s3" {}\n}', false],
    ['a.tf', 'locals { a = "never closed }\nterraform {\n backend "http" {}\n}', true],
    ['a.tf.json', '{"terraform": [{"backend": {"http": {}}}]}', true],
    ['a.tf.json', '{"locals": {"backend": "http"}}', false],
    ['a.tf.json', '{"terraform": {"backend": {"http": {}}}', true],
  ])('an http backend, in %s of %j: %s', (name, source, expected) => {
    expect(declaredBackends(name, source).some(({ type }) => type === 'http')).toBe(expected);
  });

  it.each([
    ['a.tf', 'ephemeral /* */ "a" "b" {}', true],
    ['a.tf', 'variable "a" { ephemeral = (true) }', true],
    ['a.tf', 'output "a" { ephemeral = true }', true],
    ['a.tf', '# ephemeral = true\nvariable "a" { ephemeral = false }', false],
    ['a.tf.json', '{"variable": {"a": {"ephemer\\u0061l": true}}, "variable": {"b": {}}}', true],
  ])('ephemeral values, in %s of %j: %s', (name, source, expected) => {
    expect(declaresEphemeralValues(name, source)).toBe(expected);
  });

  it('encryption, in a file or in TF_ENCRYPTION', () => {
    const native = 'key_provider "pbkdf2" "k" {}\n# state {}\nplan {}\n';
    expect(encryptionBlocksInVariable(native)).toEqual(['key_provider', 'plan']);
    expect(encryptionBlocks('a.tf', `terraform {\nencryption {\n${native}}\n}`)).toEqual([
      'key_provider',
      'plan',
    ]);
    expect(encryptionBlocksInVariable(' {"state": {"method": "m"}}')).toEqual(['state']);
    expect(encryptionBlocks('a.tf', 'resource "a" "b" {\n state {}\n encryption {}\n}')).toEqual([]);
  });
});
