import fc from 'fast-check';
import { compareAddresses, parseAddress, printAddress } from './address.js';
import { matchesProvider, shortProviderName } from './provider.js';
import { parseTarget, selects } from './target.js';

const name = fc.constantFrom('a', 'web-1', 'module', 'data', 'tainted', 'é_', '0ld');
const awkward = fc.constantFrom('"', '\\', '$', '%', '{', ']', '\n', '\u00a0', 'u', '.', '\u{e0001}');
const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: awkward }));
const key = fc.option(
  fc.oneof(
    fc.nat(),
    text.map((typed) => typed.normalize('NFC')),
  ),
  { nil: undefined },
);
const addresses = fc.record({
  module: fc.array(fc.record({ name, key }), { maxLength: 3 }),
  mode: fc.constantFrom('managed' as const, 'data' as const),
  type: fc.constantFrom('aws_instance', 'resource', 'ephemeral'),
  name,
  key,
});

describe('addresses', () => {
  it('have at most 100 modules', () => {
    expect(parseAddress(`${'module.a.'.repeat(100)}t.n`).module).toHaveLength(100);
    expect(() => parseAddress(`${'module.a.'.repeat(101)}t.n`)).toThrow('more than 100 modules');
  });

  it('parses back whatever it prints, and selects it as a target', () => {
    fc.assert(
      fc.property(addresses, (address) => {
        const printed = printAddress(address);
        expect(parseAddress(printed)).toEqual(address);
        expect(selects(parseTarget(printed), { address, tainted: false })).toBe(true);
      }),
      { seed: 2, numRuns: 500 },
    );
  });

  it('escapes keys as the engine does', () => {
    const address = { ...parseAddress('x.y'), key: '${a}%{b}$"\\\n\u00a0\u{e0001}é😀' };
    expect(printAddress(address)).toBe(String.raw`x.y["$${'$'}{a}%%{b}$\"\\\n\u00a0\U000e0001é😀"]`);
  });

  it.each([
    [' x.y[ 01 ] ', 'x.y[1]'],
    ['resource.x.y', 'x.y'],
    ['x.y["e\u0301"]', 'x.y["é"]'],
  ])('reads %s as %s', (typed, printed) => expect(printAddress(parseAddress(typed))).toBe(printed));

  it.each([
    ['x.y[a]', /double quotes/, `'x.y["a"]'`],
    ['x.y[“a”]', /double quotes/, `'x.y["a"]'`],
    ['x.y.1', /\.1 is unexpected/, 'x.y[1]'],
    ['x.y[-1]', /whole number/, 'Write it like'],
    ['x.y["a', /does not end/, 'Write it like'],
    ['x.y["\\q"]', /escape/, 'Write it like'],
    ['x.y[*]', /many instances/, 'one instance'],
    ['x', /name after the resource type/, 'Write it like'],
    ['', /resource type is missing/, 'Write it like'],
    ['module.a', /resource type is missing/, 'Write it like'],
    ['ephemeral.x.y', /never kept/, 'data source'],
  ])('refuses %s with cause and remedy', (typed, cause, remedy) => {
    expect(() => parseAddress(typed)).toThrow(cause);
    expect(() => parseAddress(typed)).toThrow(
      expect.objectContaining({ kind: 'invalid', remedy: expect.stringContaining(remedy) }),
    );
  });

  it('sorts as the engine lists', () => {
    const sorted = [
      ...['data.z.z', 'x.y', 'x.y[2]', 'x.y[10]', 'x.y["10"]', 'x.y["～"]', 'x.y["😀"]'],
      ...['module.a[2].x.y', 'module.a[10].x.y', 'module.b.x.y', 'module.a[2].module.a.x.y'],
    ];
    expect(sorted.toReversed().map(parseAddress).sort(compareAddresses).map(printAddress)).toEqual(sorted);
  });
});

describe('targets', () => {
  const objects = {
    first: { address: 'x.y[0]', tainted: false },
    tainted: { address: 'x.y[1]', tainted: true },
    deposed: { address: 'x.y[1]', tainted: false, deposed: '00000001' },
    data: { address: 'data.x.y', tainted: false },
    keyed: { address: 'module.a["k"].x.y', tainted: true },
    nested: { address: 'module.a["k"].module.b[0].x.y', tainted: false },
  };

  it.each([
    ['x.y', 'first tainted deposed'],
    ['x.y[*]', 'first tainted deposed'],
    ['x.y["0"]', ''],
    ['data.x.y', 'data'],
    ['x.y.primary', 'first'],
    ['x.y.tainted', 'tainted'],
    ['x.y.tainted[0]', ''],
    ['x.y.deposed[1]', 'deposed'],
    ['x.y[1].deposed', 'deposed'],
    ['module.a', 'keyed nested'],
    ['module.a.tainted', 'keyed'],
    ['module.a.x.y', ''],
    ['module.a.module.b', ''],
    ['module.a[*].x.y', 'keyed'],
    ['module.a["k"].module.b', 'nested'],
  ])('%s selects "%s"', (target, expected) => {
    const selected = Object.entries(objects).filter(([, object]) =>
      selects(parseTarget(target), { ...object, address: parseAddress(object.address) }),
    );
    expect(selected.map(([label]) => label).join(' ')).toBe(expected);
  });

  it.each(['', 'x', 'x.y.z', 'x.y.1', 'x.y[0].tainted[0]', 'module.a.x'])('refuses "%s"', (target) =>
    expect(() => parseTarget(target)).toThrow(expect.objectContaining({ code: 'bad_target' })),
  );
});

describe('providers', () => {
  const aws = 'provider["registry.terraform.io/hashicorp/aws"]';

  it.each([
    ['aws', `${aws}.eu`, true],
    ['aws.eu', `module.a.${aws}.eu`, true],
    ['aws.eu', 'module.a.provider.aws.eu', true],
    ['aws.eu', aws, false],
    ['aws.eu', `${aws}.eu["a.b"]`, true],
    ['aws.eu["a"]', `${aws}.eu["b"]`, false],
    ['hashicorp/aws', aws, true],
    ['other/aws', aws, false],
    ['module.b.aws', `module.a.${aws}`, false],
    [aws, `${aws}.eu`, false],
    ['aw', aws, false],
  ])('%s against %s is %s', (filter, provider, expected) =>
    expect(matchesProvider(filter, provider)).toBe(expected),
  );

  it('names a configuration briefly', () => {
    expect(shortProviderName(`module.a.${aws}.eu["k"]`)).toBe('module.a.aws.eu["k"]');
  });
});
