import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { encode } from '@msgpack/msgpack';
import { parseJson, stringifyJson } from '#core';
import { readBatch, readSpool, spoolLine } from '#recording';
import { checkBackup } from '#store';
import { decodeFrames, encodeFrames, type Frame } from '../../../libs/store/src/log/backup/format.js';
import { RollingHash } from '../../../libs/store/src/log/checkpoint.js';
import { decodeManifest, encodeManifest } from '../../../libs/store/src/payloads/documents/manifest.js';
import { hex, mustSucceed, nested, type Target } from '../target.js';
import { JSON_WORDS, MSGPACK_WORDS, TEXT_WORDS } from '../words.js';

async function smallBackup(): Promise<Buffer> {
  const rolling = new RollingHash();
  const frames: Frame[] = [0, 1].map((revision) => {
    const record = {
      id: `id-${revision}`,
      type: 'Pack',
      data: hex('0102'),
      hash: Buffer.alloc(32, revision),
    };
    rolling.add(record);
    return { kind: 'event', stream: 'payload-a', revision, ...record };
  });
  frames.push({ kind: 'key', name: 'store', value: hex('03') }, { kind: 'end', ...rolling.checkpoint() });
  return buffer(encodeFrames(Readable.from(frames)));
}

/** What passes the check goes to a store as it is. */
async function readBackup(file: Buffer): Promise<void> {
  const { open, keys } = await checkBackup(() => Readable.from([file]));
  assert([...keys.keys()].every((name) => typeof name === 'string'));
  for await (const frame of decodeFrames(open())) {
    if (frame.kind !== 'event') continue;
    assert([frame.stream, frame.id, frame.type].every((text) => typeof text === 'string'));
    assert(Number.isSafeInteger(frame.revision) && frame.revision >= 0);
  }
}

const BACKUP = await smallBackup();
const PIECES = [
  { pack: -1, offset: 0, length: 70_000 },
  { pack: 3, offset: 500, length: 20 },
  { pack: 3, offset: 0, length: 9 },
];
const BATCH = {
  first: 0,
  records: [
    { type: 'CallStarted', at: 1, call: 0, method: 'm', operation: 'create', provider: 'p' },
    {
      type: 'CallSucceeded',
      at: 2,
      call: 0,
      object: { value: { a: 'deep' }, schemaVersion: 0, unknown: [['a']] },
    },
    { type: 'RulesDeclared', at: 3, rules: [{ types: [], targets: ['t.a'], writeOnly: [], unordered: [] }] },
    { type: 'RunFinished', at: 4, outcome: 'failed', exitCode: 1 },
  ],
};
const SPOOL_KEY = Buffer.alloc(32);

export const STORAGE_TARGETS: Target[] = [
  { name: 'backup', samples: [BACKUP], words: ['1f8b08', 'ffffffff', '00'].map(hex), check: readBackup },
  {
    name: 'backup frames',
    samples: [gunzipSync(BACKUP)],
    extremes: [
      Buffer.alloc(240_000, hex('81a161')),
      ...[
        { kind: 'key', value: hex('03') },
        { kind: 'key', name: 'store', value: { length: 2 ** 31 - 1 } },
      ].map((frame) => Buffer.concat([gunzipSync(BACKUP), encode(frame)])),
    ],
    words: MSGPACK_WORDS,
    check: (input) => readBackup(gzipSync(input, { level: 1 })),
  },
  {
    name: 'manifest',
    samples: [[4, 5], undefined].map((parent) =>
      encodeManifest({ parent, md5: Buffer.alloc(16), pieces: PIECES }),
    ),
    extremes: [Buffer.alloc(90_000, hex('dcffff'))],
    words: MSGPACK_WORDS,
    check(input) {
      const manifest = decodeManifest(input);
      assert(manifest.pieces.flatMap(Object.values).every(Number.isSafeInteger));
      assert.deepEqual(
        mustSucceed(() => decodeManifest(encodeManifest(manifest))),
        manifest,
      );
    },
  },
  {
    name: 'batch of records',
    samples: [JSON.stringify(BATCH)],
    extremes: [JSON.stringify(BATCH).replace('"deep"', nested('[', '1.0', ']', 20_000))],
    words: JSON_WORDS,
    check(input) {
      const { first, records } = readBatch(input);
      // The text is what is stored, and every later read of the run parses it again.
      const stored: any = mustSucceed(() => parseJson(input.toString()));
      stringifyJson(stored);
      assert.deepEqual(
        [stored.first, ...stored.records.map(({ at }: any) => at)],
        [first, ...records.map(({ at }) => at)],
      );
    },
  },
  {
    name: 'spool',
    samples: [spoolLine('run', SPOOL_KEY, { first: 0, records: [] }).repeat(2)],
    words: [...TEXT_WORDS, ' .', '=', 'tfledger-spool-1 run A .'],
    check: (input) => readSpool('run', SPOOL_KEY, input),
  },
];
