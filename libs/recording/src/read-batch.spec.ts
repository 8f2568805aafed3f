import { stringifyJson } from '#core';
import { readAdoption, readBatch } from './read-batch.js';

function declaring(rule: object): Buffer {
  const rules = [{ types: [], targets: ['x.a'], writeOnly: [{ path: 'a[*].b' }], unordered: [], ...rule }];
  return Buffer.from(JSON.stringify({ first: 0, records: [{ type: 'RulesDeclared', at: 0, rules }] }));
}

it('takes only rules that the projections can read', () => {
  expect(readBatch(declaring({})).records).toHaveLength(1);
  for (const rule of [
    { targets: ['x.a['] },
    { writeOnly: [{ path: 'a[' }] },
    { unordered: [{ path: 'a[' }] },
  ])
    expect(() => readBatch(declaring(rule))).toThrow('has no valid "rules"');
});

it.each([
  ['nested too deeply', `"at":1,"x":${'['.repeat(5000)}1.0${']'.repeat(5000)}`],
  ['"type" and "at"', '"at":1.50'],
])('refuses a batch that could be stored but not read back: %s', (problem, fields) => {
  expect(() => readBatch(Buffer.from(`{"first":0,"records":[{"type":"Other",${fields}}]}`))).toThrow(problem);
});

const batchOf = (...records: string[]) =>
  Buffer.from(`{"first":0,"records":[${records.map((fields) => `{"at":1,${fields}}`).join()}]}`);
const STARTED = '"type":"CallStarted","call":1,"method":"M","operation":"create","provider":"p"';

it('keeps what a later release may add, and every digit', () => {
  const json = batchOf(
    '"type":"constructor","call":"x"',
    '"type":"EngineReported","event":"later","address":"a.b","more":[1]',
    `${STARTED},"request":{"planned":{"value":{"n":9007199254740993},"unknown":[["a",{"key":0}]]},"more":1}`,
  );
  expect(stringifyJson(readBatch(json))).toBe(json.toString());
});

it.each([
  ['"type":"PlanApproved"', '(PlanApproved) has no valid "how"'],
  ['"type":"AttemptStarted","call":-1,"attempt":1', '(AttemptStarted) has no valid "call"'],
  ['"type":"RunFinished","outcome":"failed","exitCode":1.0', '(RunFinished) has no valid "exitCode"'],
  [`${STARTED},"address":null`, '(CallStarted) has no valid "address"'],
  [`${STARTED},"request":[]`, '(CallStarted) has no valid "request"'],
  [`${STARTED},"request":1.0`, '(CallStarted) has no valid "request"'],
  [`${STARTED},"request":{"prior":{"value":1.0}}`, '(CallStarted) has no valid "request"'],
])('names the record and the field of {%s}', (fields, problem) => {
  expect(() => readBatch(batchOf('"type":"ApplyStarted"', fields))).toThrow(
    expect.objectContaining({ code: 'bad_batch', message: expect.stringContaining(`record 1 ${problem}`) }),
  );
});

it('takes 500 records and no more', () => {
  const batch = (length: number) => batchOf(...Array.from({ length }, () => STARTED));
  expect(readBatch(batch(500)).records).toHaveLength(500);
  expect(() => readBatch(batch(501))).toThrow('more than 500 records');
});

it('adopts only an object that a state can hold', () => {
  const adopting = (fields: object) => () => {
    const objects = [{ doubt: 'd', object: { value: {}, schemaVersion: 0, ...fields } }];
    return readAdoption(Buffer.from(JSON.stringify({ expectedVersion: 1, objects })));
  };
  expect(adopting({ identity: { id: 'a' } })().objects).toHaveLength(1);
  for (const fields of [{ value: null }, { identity: [] }, { identitySchemaVersion: '1' }])
    expect(adopting(fields)).toThrow(expect.objectContaining({ code: 'bad_adoption' }));
});
