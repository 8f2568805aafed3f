import { existsSync, readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { readable, stateText } from '../../../../test/support/state-files.js';
import { STATE_FIXTURES, stateFixture } from '../../../../test/support/states.js';
import { parseAddress, printAddress } from '../addresses/address.js';
import { readEntry, readOutput } from './read-object.js';
import { scanState } from './scan.js';
import type { ScannedState } from './scanned-state.js';

const scan = (text: Buffer | string, previous?: ScannedState) =>
  scanState(Buffer.from(text), { maxDepth: 100, previous });
const withoutLinks = (state: ScannedState) =>
  JSON.stringify({ ...state, bytes: undefined }, (key, value) =>
    key === 'previousStart' ? undefined : value,
  );
const numbered = (count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`x.y["k${n}"]`, { attributes: { id: `id-${n}` } }]),
  );

describe('real states', () => {
  const names = readdirSync(STATE_FIXTURES).filter(
    (file) => /\.tfstate$/.test(file) && !file.includes('encrypted'),
  );

  it.each(names)('finds every object of %s, with an address that parses back', (file) => {
    const bytes = stateFixture(file.replace('.tfstate', ''));
    const { entries, formatVersion } = readable(bytes);
    for (const { address } of entries) expect(printAddress(parseAddress(address))).toBe(address);
    if (formatVersion === 3) return expect(entries).toHaveLength(13);
    expect(entries.map(({ start, end }) => JSON.parse(bytes.toString('utf8', start, end)))).toEqual(
      JSON.parse(bytes.toString()).resources.flatMap((resource: any) => resource.instances),
    );
  });

  it("takes OpenTofu's provider from the instance", () => {
    expect(readable(stateFixture('tofu-1.11-provider-for-each')).entries[1].provider).toMatch(/\.by\["b"\]$/);
  });

  const published = '../shared/data/public';
  (existsSync(published) ? it : it.skip)('counts the objects of published states', () => {
    const rows = readFileSync(`${published}/SOURCES.tsv`, 'utf8').trim().split('\n').slice(1);
    for (const [file, , , , version, objects] of rows.map((row) => row.split('\t'))) {
      const state = scan(readFileSync(`${published}/${file}`));
      const reason = { '1': 'unsupported-version', none: 'encrypted' }[version] ?? 'plan';
      const found =
        state.kind === 'opaque' ? state.reason : state.entries.map((entry) => readEntry(state, entry)).length;
      expect([file, found]).toEqual([file, /^[34]$/.test(version) ? Number(objects) : reason]);
    }
  });
});

describe('opaque states', () => {
  const one = stateText({ 'x.y': {} });

  it.each([
    ['truncated', /empty/, ''],
    ['truncated', /line 4, byte 60/, one.slice(0, 60)],
    ['invalid-json', /line 4/, one.replace('"serial":', '"serial"')],
    ['invalid-json', /byte-order mark/, `\ufeff${one}`],
    ['too-deep', /100 levels/, `{"version":4,"a":${'['.repeat(1_000_000)}`],
    ['plan', /zip/, 'PK\x03\x04'],
    ['plan', /plan/, '{"format_version":"1.2","planned_values":{}}'],
    ['unsupported-version', /format 5/, '{"version":5,"resources":7}'],
    ['not-a-state', /show -json/, '{"format_version":"1.0","values":{}}'],
    [
      'not-a-state',
      /backend settings/,
      '{"version":3,"backend":{},"modules":[{"path":["root"],"resources":{}}]}',
    ],
    ['not-a-state', /"version"/, '[]'],
    ['not-a-state', /same address/, stateText({ 'x.y': [{}, {}] })],
    ['not-a-state', /valid address/, one.replace('"y"', '"y z"')],
    ['not-a-state', /index_key/, stateText({ 'x.y': { index_key: 1.5 } })],
    ['not-a-state', /64 bits/, one.replace('"serial": 1', '"serial": 18446744073709551616')],
    ['not-a-state', /format 3/, one.replace('"version": 4', '"version": 3')],
  ])('%s: %s', (reason, detail, text) => {
    expect(scan(text)).toMatchObject({ kind: 'opaque', reason, detail: expect.stringMatching(detail) });
  });

  it('reads serial and lineage from an encrypted envelope', () => {
    const bytes = stateFixture('tofu-1.11-encrypted-pbkdf2');
    const { serial, lineage } = JSON.parse(bytes.toString());
    expect(scan(bytes)).toMatchObject({ reason: 'encrypted', serial: String(serial), lineage });
  });
});

describe('scanning', () => {
  it('accepts any key order, and a serial of 64 bits', () => {
    const text = `{"resources":[{"instances":[{"index_key":0}],"name":"y","type":"x","mode":"data","module":"module.a"}],
      "serial":18446744073709551615,"version":4}`;
    expect(scan(text)).toMatchObject({
      serial: '18446744073709551615',
      entries: [{ address: 'module.a.data.x.y[0]' }],
    });
  });

  it('shares all unchanged instances after removals, insertions and a rename', () => {
    const before = readable(stateText(numbered(50)));
    const { 'x.y["k7"]': _, ...rest } = numbered(50);
    const text = stateText({ 'x.y["new"]': {}, ...rest, 'x.y["k30"]': {} });
    const unshared = (bytes: string) =>
      readable(bytes, before).entries.filter((entry) => entry.previousStart === undefined);
    expect(unshared(text).map((entry) => entry.address)).toEqual(['x.y["new"]', 'x.y["k30"]']);
    expect(unshared(text.replace('"y"', '"z"'))).toHaveLength(2);
  });

  it.each([
    [
      '4',
      stateText(
        {
          'x.y[0]': { attributes: { a: [-1.5e30, true, null, 'é\n\u0001'] } },
          'module.a.x.y': {},
          ...numbered(4),
        },
        { outputs: { o: { value: 1 } } },
        0,
      ),
    ],
    ['3', JSON.stringify(JSON.parse(stateFixture('terraform-0.11-v3-tainted-deposed').toString()))],
  ])('agrees with JSON.parse and with a fresh scan on a damaged format %s state', (_, original) => {
    const previous = readable(original);
    const insertion = fc.constantFrom('', ...'{}[]",:\\0-e. \nu', 'null', '{}', '"a":1,');
    const damage = fc.array(fc.tuple(fc.nat(original.length), fc.nat(2), insertion), {
      minLength: 1,
      maxLength: 2,
    });
    fc.assert(
      fc.property(damage, (edits) => {
        const text = edits.reduce(
          (all, [at, cut, added]) => all.slice(0, at) + added + all.slice(at + cut),
          original,
        );
        const state = scan(text, previous);
        expect(withoutLinks(state)).toBe(withoutLinks(scan(text)));
        if (state.kind === 'opaque' && ['truncated', 'invalid-json'].includes(state.reason)) {
          return void expect(() => JSON.parse(text)).toThrow();
        }
        JSON.parse(text);
        if (state.kind === 'opaque') return;
        for (const entry of state.entries) readEntry(state, entry);
        for (const { start, end } of state.outputs) readOutput(state.bytes.subarray(start, end));
        for (const { start, end, previousStart: from } of [...state.entries, ...state.outputs]) {
          if (from === undefined) continue;
          expect(previous.bytes.toString('hex', from, from + end - start)).toBe(
            state.bytes.toString('hex', start, end),
          );
        }
      }),
      { seed: 6, numRuns: 1000 },
    );
  });
});
