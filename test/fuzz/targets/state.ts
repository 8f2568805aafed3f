import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { finish } from '#core';
import {
  editState,
  parseAddress,
  printAddress,
  readEntry,
  readImportable,
  readOutput,
  readRelations,
  scanState,
  type ReadableState,
  type ScannedState,
  type Span,
} from '#terraform';
import { mustSucceed, nested, type Target } from '../target.js';
import { JSON_WORDS } from '../words.js';
import { isJson } from './json.js';

/** The most that a server can be set to. */
const maxDepth = 1000;
const FIXTURES = new URL('../../fixtures/states/', import.meta.url);

const withAttribute = (value: string): string =>
  `{"version":4,"serial":1,"lineage":"l","outputs":{"o":{"value":1.0,"type":"number"}},"resources":[{"module":"module.m[\\"k\\"]","mode":"managed","type":"t","name":"n","provider":"provider[\\"a/b/c\\"]","instances":[{"index_key":0,"status":"tainted","attributes":{"a":${value}},"depends_on":["t.m"]},{"index_key":"k","deposed":"00000001","attributes_flat":{"l.#":"1","l.0":"x"}}]}]}`;

const samples = [
  withAttribute('{"value":[1],"type":["list","number"]}'),
  ...readdirSync(FIXTURES)
    .filter((name) => name.endsWith('.tfstate'))
    .sort()
    .map((name) => readFileSync(new URL(name, FIXTURES))),
];
const extremes = [
  ...[990, 100_000].map((depth) => withAttribute(nested('[', '1.0', ']', depth))),
  withAttribute('1').replace('module.m', `${'module.a.'.repeat(5000)}module.m`),
];
const words = [...JSON_WORDS, '"instances":[],', '"index_key":1,', '"module":"module.a",', '"version":3,'];

function checkSpans(state: ReadableState): void {
  const whole = JSON.parse(state.bytes.toString());
  const parsed = ({ start, end }: Span) => JSON.parse(state.bytes.toString('utf8', start, end));
  for (const entry of state.entries) {
    assert.equal(printAddress(parseAddress(entry.address)), entry.address);
    assert.deepEqual(readRelations(state, entry).dependencies, readEntry(state, entry).dependencies);
  }
  for (const { start, end } of state.outputs) readOutput(state.bytes.subarray(start, end));
  if (state.formatVersion === 3) return;
  const instances = (whole.resources ?? []).flatMap((resource: any) => resource.instances ?? []);
  assert.equal(JSON.stringify(state.entries.map(parsed)), JSON.stringify(instances));
}

function checkEdit(state: ReadableState): void {
  const taint = state.entries.filter(({ deposed }) => deposed === undefined);
  const edited = scanState(editState(state, { serial: '7', taint }), { maxDepth });
  assert(edited.kind === 'readable' && edited.serial === '7');
  assert.equal(edited.entries.length, state.entries.length);
}

function withoutLinks(state: ScannedState): string {
  return JSON.stringify({ ...state, bytes: 0, heads: 0 }, (key, value) =>
    key === 'previousStart' ? undefined : value,
  );
}

function checkBeside(bytes: Buffer, earlier: Buffer): void {
  const beside = scanState(bytes, { maxDepth, previous: scanState(earlier, { maxDepth }) });
  assert.deepEqual(
    JSON.parse(withoutLinks(beside)),
    JSON.parse(withoutLinks(scanState(bytes, { maxDepth }))),
  );
  if (beside.kind === 'opaque') return;
  for (const { start, end, previousStart: from } of [...beside.entries, ...beside.outputs]) {
    assert(
      from === undefined || bytes.subarray(start, end).equals(earlier.subarray(from, from + end - start)),
    );
  }
}

export const STATE_TARGETS: Target[] = [
  {
    name: 'state spans',
    samples,
    extremes,
    words,
    // No write is refused for its content: it is readable or opaque.
    check: (input) =>
      mustSucceed(() => {
        const state = scanState(input, { maxDepth });
        if (state.kind === 'readable') {
          checkSpans(state);
          checkEdit(state);
        } else if (state.reason === 'invalid-json' || state.reason === 'truncated') {
          assert(!isJson(input.toString()), 'JSON.parse takes it');
        }
      }),
  },
  {
    name: 'state beside another',
    samples,
    extremes,
    words,
    check: (input, sample) =>
      mustSucceed(() => {
        checkBeside(input, sample);
        checkBeside(sample, input);
      }),
  },
  {
    name: 'state to import',
    samples: [samples[0]!, `\ufeff${samples[0]}`, Buffer.from(`\ufeff${samples[0]}`, 'utf16le')],
    words,
    check: (input) => finish(readImportable(input, maxDepth)),
  },
];
