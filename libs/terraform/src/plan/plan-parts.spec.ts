import fc from 'fast-check';
import { zipSync } from 'fflate';
import type { Part } from './part.js';
import { ProtoMessage } from '../plugin/protobuf.js';
import { PlanFile } from './plan-file.js';
import { aroundTimestamp, planFileParts, planJsonParts } from './plan-parts.js';

const joined = (parts: Iterable<Part>) => Buffer.concat([...parts].map(({ bytes }) => bytes));
const shared = (parts: Iterable<Part>) =>
  [...parts].flatMap(({ bytes, literal }) => (literal ? [] : bytes.toString('latin1'))).sort();

const WORDS = ['{"address":', '"schema_version":', ',"timestamp":"1"', '}', 'é', 'PK\x01\x02', 'PK\x03\x04'];
const content = fc
  .array(fc.oneof(fc.uint8Array({ maxLength: 40 }), fc.constantFrom(...WORDS)))
  .map((chunks) => Buffer.concat(chunks.map((chunk) => Buffer.from(chunk))));

describe('the parts of a plan', () => {
  it('join to any bytes that are given', () => {
    fc.assert(
      fc.property(content, content, fc.nat(), fc.constantFrom(0, 6), (tfplan, tfstate, end, level) => {
        const zip = Buffer.from(zipSync({ tfplan, tfstate }, { level }));
        for (const bytes of [tfplan, zip, zip.subarray(0, end % zip.length)]) {
          expect(joined(planJsonParts(bytes))).toEqual(bytes);
          expect(joined(planFileParts(bytes))).toEqual(bytes);
        }
      }),
      { seed: 17, numRuns: 300 },
    );
  });

  it.each([
    [
      '{"a":1,"timestamp":"2026-01-01T00:00:00Z","applyable":false,"errored":false}\n',
      '2026-01-01T00:00:00Z',
    ],
    ['{"a":1,"timestamp":"2026"}', '2026'],
    ['{"errored":false,"variables":{"a":1,"timestamp":"2026"}}', ''],
    ['{"errored":false,"a":[{"a":1,"timestamp":"2026"}]}', ''],
  ])('take only the own timestamp out of %s', (json, timestamp) => {
    expect(String(aroundTimestamp(Buffer.from(json))[1])).toBe(timestamp);
  });

  it('are the same for a file with another time, and its changes and entries in another order', () => {
    const file = (changes: string[], time: string, names: string[]) => {
      const tfplan = ProtoMessage.of({ 3: changes, 21: time }).encode();
      const others = Object.fromEntries(names.map((name) => [name, Buffer.from(name)]));
      return PlanFile.open(zipSync({ ...others, tfplan })).toBytes();
    };
    expect(shared(planFileParts(file(['b', 'a'], '2027', ['tfconfig/m-/a.tf', 'tfstate'])))).toEqual(
      shared(planFileParts(file(['a', 'b'], '2026', ['tfstate', 'tfconfig/m-/a.tf']))),
    );
  });
});
