import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { parseStateSetting, SETTINGS } from '#rules-file';
import { declareRules } from '../declared.js';
import { parseRules } from './parse-rules.js';

const FILE = 'tfledger.yaml';
const schema = JSON.parse(readFileSync('tfledger.schema.json', 'utf8'));
const fitsSchema = (text: string) => new Ajv({ allowUnionTypes: true }).validate(schema, parse(text));

const EXAMPLE = `state: prod/network
retry:                                # first match wins
  - { match: AccessDenied, retryable: false }
  - { match: "409|Throttl", on: [read, create], attempts: 5, backoff: 500ms, timeout: 2m }
resources:
  - type: restapi_object
    write_only: [{ path: data.token, placeholder: "*****FILTERED*****" }]
    unordered: [data.zones]
    wait_for: { timeout: 30s, fields: { 'api_data["status"]': ready } }
`;

function errorOf(text: string): string {
  try {
    parseRules(text, FILE);
  } catch (error: any) {
    return `${error.message} ${error.remedy}`;
  }
  throw new Error('The file was accepted.');
}

describe('tfledger.yaml', () => {
  it('names the line of nesting that would exhaust the stack', () => {
    expect(() => parseRules(`retry:\n  ${'- '.repeat(5000)}`, 'a.yaml')).toThrow(
      'a.yaml:2: Values are nested',
    );
  });

  it.each([
    ['as it is', EXAMPLE],
    ['with CRLF', EXAMPLE.replaceAll('\n', '\r\n')],
    ['with CR', EXAMPLE.replaceAll('\n', '\r')],
    ['with a closing document marker', `${EXAMPLE}---\n`],
  ])('is read %s', (_name, text) => {
    const { retry, resources } = parseRules(text, FILE);
    expect(parseStateSetting(text, FILE)).toBe('prod/network');
    expect(retry).toMatchObject([
      { name: 'tfledger.yaml:3', retryable: false },
      {
        operations: ['read', 'read-data', 'import', 'create'],
        policy: { attempts: 5, backoffMs: 500, timeoutMs: 120_000 },
      },
    ]);
    expect(declareRules(resources)).toEqual([
      {
        types: ['restapi_object'],
        targets: [],
        writeOnly: [{ path: 'data.token', placeholder: '*****FILTERED*****' }],
        unordered: [{ path: 'data.zones' }],
      },
    ]);
    expect(resources[0]!.waitFor).toMatchObject({
      timeoutMs: 30_000,
      fields: [{ path: { value: ['api_data', 'status'] } }],
    });
  });

  it('keeps scalars as they are typed, and waits ten minutes by default', () => {
    const [rule] = parseRules(
      'resources: [{ type: a, wait_for: { fields: { v: 1.10, ok: true, n: 007 } } }]',
      FILE,
    ).resources;
    expect(rule!.waitFor!.fields.map(({ pattern }) => pattern.text)).toEqual(['1.10', 'true', '007']);
    expect(rule!.waitFor!.timeoutMs).toBe(600_000);
  });

  it('follows anchors and merges', () => {
    const { retry } = parseRules(
      'retry:\n- &slow { match: a, attempts: 9 }\n- { <<: *slow, match: b }',
      FILE,
    );
    expect(retry.map(({ match, policy }) => [match.pattern(), policy.attempts])).toEqual([
      ['a', 9],
      ['b', 9],
    ]);
  });

  it('names the state although a rule is wrong', () => {
    expect(parseStateSetting('state: a\nretry: [{ mach: b }]', FILE)).toBe('a');
  });

  const SHAPE_MISTAKES = [
    ['state: a\nretrys: []', /:2: 'retrys' is not a setting.*Did you mean retry\?/],
    ['retry:\n  - match: a\n    attemps: 3', /:3: 'attemps'.*Did you mean attempts\?/],
    [
      'retry:\n  - match: a\n    on:\n      - read\n      - craete',
      /:5: 'craete' is not an operation.*create\?/,
    ],
    ['retry: [{ match: a, on: [] }]', /:1: The list is empty/],
    ['retry: [{ match:a }]', /'match:a'.*space after the colon/],
    ['retry: [{ attempts: 2 }]', /:1: match is missing/],
    ['retry:\n  - match: #409', /:2: match has no value.*quotes/],
    ['retry: [{ match: a, attempts: 0 }]', /'0' is not a number of attempts/],
    ['retry: [{ match: a, timeout: 30 }]', /:1: "30" is not a duration/],
    ['retry: [{ match: a, retryable: nope }]', /'nope' is neither true nor false/],
    ['retry:\n  - match: [a-z]', /:2: match must be text, and is '\[a-z\]'.*quotes/],
    ['resources: [{ unordered: a }]', /selects nothing/],
    ['resources:\n  - type: a\n    write-only: b', /:3: 'write-only'.*Did you mean write_only\?/],
    ['resources: [{ type: a, wait_for: { timeout: 1s } }]', /wait_for has no fields/],
    ['- state: a', /:1: The file must be a mapping/],
  ] as const;

  it.each([
    ...SHAPE_MISTAKES,
    ['retry: [{ match: "(a" }]', /:1: '\(a' is not a pattern/],
    ["retry: [{ match: 'a(?=b)' }]", /not a pattern.*lookaround/],
    ['retry: [{ match: "\\b409" }]', /backspace.*single quotes/],
    ['state:\u00a0a\nretry: []', /:1: .*non-breaking space/],
    ['retry: []\nstate: caf\ufffd', /:2: .*Save the file as UTF-8/],
    ['resources: [{ type: a, write_only: { path: b, placeholder: ‘x’ } }]', /typographic quotes/],
    ['retry: [{ match: “409” }]', /typographic quotes/],
    ['retry: [{ match: a, backoff: 0s }]', /'0s' is not between/],
    ['retry: [{ match: a, target: a.b.tainted }]', /Leave out .tainted/],
    ['resources: [{ target: module.a }]', /whole module.*Add the type/],
    ['resources: [{ target: data.a.b }]', /data source/],
    [
      'resources:\n- type: a\n  wait_for:\n    fields:\n      metadata.0.name: x',
      /:5: 'metadata.0.name'.*Write metadata\[0\].name/,
    ],
    [
      'resources:\n- type: a\n  write_only:\n  - path: b\n    placeholder: ***x***',
      /:5: .*Put it in quotes: '\*\*\*x\*\*\*'/,
    ],
    [
      'resources:\n- type: a\n  unordered: [b[0].c]',
      /:3: 'unordered: \[b\[0\].c\]' is not valid YAML.*single quotes/,
    ],
    ['retry:\n\t- match: a', /:2: .*not valid YAML.*Indent with spaces/],
    ['state: a\nstate: b', /:2: 'state: b'.*Keep one/],
    ['state: a\n---\nretry: []', /:2: A second YAML document/],
    ['retry: &a { <<: *a }', /into itself/],
  ] as const)('explains %j', (text, message) => {
    expect(errorOf(text)).toMatch(/^tfledger\.yaml:\d+: /);
    expect(errorOf(text)).toMatch(message);
  });

  describe('and its JSON Schema', () => {
    it('have the same names', () => {
      const { on, file, ...parts } = SETTINGS;
      expect(Object.keys(schema.properties)).toEqual(file);
      expect(schema.definitions.on.enum).toEqual(on);
      for (const [part, names] of Object.entries(parts))
        expect(Object.keys(schema.definitions[part].properties)).toEqual(names);
    });

    it('have the same defaults', () => {
      const defaults = (part: string) =>
        Object.fromEntries(
          Object.entries<any>(schema.definitions[part].properties).map(([name, about]) => [
            name,
            about.default,
          ]),
        );
      const rules = (retry: object, wait: object) => {
        const file = {
          retry: { ...retry, match: 'a' },
          resources: { type: 'a', wait_for: { ...wait, fields: { a: 'b' } } },
        };
        return parseRules(JSON.stringify(file), FILE);
      };
      expect(rules(defaults('retry'), defaults('wait_for'))).toEqual(rules({}, {}));
    });

    it.each([
      EXAMPLE,
      '# nothing yet',
      'retry:\nresources:',
      'retry: { match: 409, on: create, target: [module.a, a.b], max_backoff: 1m }',
      'resources: [{ type: [a, b], write_only: key, unordered: { path: rules, key: id } }]',
    ])('both accept %j', (text) => {
      parseRules(text, FILE);
      expect(fitsSchema(text)).toBe(true);
    });

    it.each(SHAPE_MISTAKES.map(([text]) => text))('both refuse %j', (text) =>
      expect(fitsSchema(text)).toBe(false),
    );
  });
});
