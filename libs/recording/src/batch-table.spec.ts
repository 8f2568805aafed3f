import fc from 'fast-check';
import { ExactNumber, finish, parseJson, stringifyJson } from '#core';
import { fitsTable, readTable, tableParts } from './batch-table.js';

const joined = (records: any[]) => Buffer.concat([...tableParts(records)].map(({ bytes }) => bytes));
const shared = (records: any[]) =>
  [...tableParts(records)].flatMap(({ bytes, literal }) => (literal ? [] : String(bytes))).sort();

describe('a table of records', () => {
  it('gives back every record, with its keys in order and its numbers exact', () => {
    const number = fc.oneof(fc.nat(5), fc.integer({ min: 0, max: 2 ** 48 - 1 }));
    const record = fc.record(
      {
        type: fc.constantFrom('CallStarted', 'CallSucceeded', 'PlanRecorded', 'OfALaterRelease'),
        connection: number,
        address: fc.constantFrom('a.a', 'a.b', 'a.c["\n"]'),
        value: fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary' }), fc.constant('\ud800')),
        exact: fc
          .constantFrom('12345678901234567890', '1.0', '-0', '1e999')
          .map((text) => new ExactNumber(text)),
        call: number,
        at: number,
      },
      { requiredKeys: ['type', 'at'] },
    );
    fc.assert(
      fc.property(fc.array(record, { maxLength: 80, size: 'max' }), (made) => {
        const records = parseJson(stringifyJson(made)) as any[];
        expect(fitsTable(records)).toBe(true);
        const read = finish(readTable(joined(records)));
        expect(read).toEqual(records);
        expect(stringifyJson(read)).toBe(stringifyJson(records));
      }),
      { seed: 17, numRuns: 200 },
    );
  });

  it('has the same parts when calls come in another order, at other times and on other connections', () => {
    const run = (addresses: string[], at: number, connection: number) =>
      addresses.flatMap((address, call) => [
        { type: 'CallStarted', address, connection, provider: 'p'.repeat(64), call, at },
        { type: 'CallSucceeded', object: { value: { id: address.repeat(30) } }, call, at: at + call },
      ]);
    expect(shared(run(['a.a', 'a.b'], 5, 1))).toHaveLength(4);
    expect(shared(run(['a.b', 'a.a'], 900, 2))).toEqual(shared(run(['a.a', 'a.b'], 5, 1)));
  });

  it.each([{ at: 1.5 }, { at: -1 }, { at: 2 ** 48 }, { call: 'x' }, { connection: null }])(
    'does not take a record with %j',
    (odd) => expect(fitsTable([{ at: 1, ...odd } as any])).toBe(false),
  );
});
