import type { Random } from './random.js';
import { nested } from './target.js';

const MAX_EDITS = 8;

/** One token of JSON, or a flat list or object. Swapping these keeps a document valid and changes its shape. */
const JSON_PART =
  /"(?:[^"\\]|\\.){0,200}"|-?\d[\d.]*|true|false|null|\[[^[\]{}]{0,200}\]|\{[^[\]{}]{0,200}\}/g;
const JSON_VALUES = [
  ...['null', 'true', '0', '-1', '1.50', '1e999', '18446744073709551616', '[]', '{}', '[null]', '[[]]'],
  ...['""', '"__proto__"', '"a.b"', '"a[0]"', '"\\ud800"', '"\\u0000"', '"[1.0]"', '{"toString":1}'],
];

interface Material {
  readonly random: Random;
  readonly words: readonly Buffer[];
  readonly samples: readonly Buffer[];
  /** The most that one edit may add. */
  readonly growthBytes: number;
}

type Edit = (input: Buffer, material: Material) => Buffer;

function spliced(input: Buffer, start: number, length: number, added: Uint8Array = Buffer.alloc(0)): Buffer {
  return Buffer.concat([input.subarray(0, start), added, input.subarray(start + length)]);
}

function sliceOf(input: Buffer, random: Random, maxLength = input.length): Buffer {
  const start = random.below(input.length);
  return input.subarray(start, start + random.size(maxLength));
}

const place = (input: Buffer, random: Random): number => random.below(input.length + 1);

function overwritten(input: Buffer, random: Random, bytes: Uint8Array): Buffer {
  return spliced(input, place(input, random), bytes.length, bytes);
}

const BYTE_EDITS: readonly Edit[] = [
  (input, { random }) => overwritten(input, random, Buffer.of(random.below(256))),
  (input, { random }) => overwritten(input, random, Buffer.of(random.below(16))),
  (input, { random }) => overwritten(input, random, sliceOf(input, random, 8)),
  (input, { random, words }) => overwritten(input, random, random.pick(words)),
  (input, { random, words }) => spliced(input, place(input, random), 0, random.pick(words)),
  (input, { random }) => spliced(input, place(input, random), random.size(input.length)),
  (input, { random, samples }) =>
    spliced(input, place(input, random), 0, sliceOf(random.pick(samples), random)),
];

/** A long run of one thing is what finds recursion and quadratic loops. */
const repeat: Edit = (input, { random, words, growthBytes }) => {
  const start = place(input, random);
  const unit = random.oneIn(2) ? random.pick(words) : input.subarray(start, start + random.size(64));
  if (unit.length === 0) return input;
  const times = random.size(Math.floor(growthBytes / unit.length));
  return spliced(input, start, 0, Buffer.alloc(times * unit.length, unit));
};

const swapJsonPart: Edit = (input, { random, growthBytes }) => {
  const parts = [...input.toString('latin1').matchAll(JSON_PART)];
  if (parts.length === 0) return input;
  const { index, 0: old } = random.pick(parts);
  let value = random.oneIn(2) ? random.pick(JSON_VALUES) : random.pick(parts)[0];
  if (random.oneIn(8)) {
    const [open, close] = random.pick([
      ['[', ']'],
      ['{"a":', '}'],
    ] as const);
    value = nested(open, value, close, random.size(Math.floor(growthBytes / (open + close).length)));
  }
  return spliced(input, index, old.length, Buffer.from(value, 'latin1'));
};

function junk({ random, words }: Material): Buffer {
  const length = random.size(200);
  return random.oneIn(2)
    ? Buffer.from(Array.from({ length }, () => random.below(256)))
    : Buffer.concat(Array.from({ length }, () => random.pick(words)));
}

/** Mostly the sample with a few edits, and now and then junk. */
export function mutate(sample: Buffer, material: Material): Buffer {
  const { random } = material;
  if (random.oneIn(12)) return junk(material);
  const keepsJson = /^[[{]/.test(sample.toString('latin1', 0, 1)) && random.oneIn(2);
  let input = sample;
  for (let edits = random.size(MAX_EDITS); edits > 0; edits--) {
    const edit = keepsJson ? swapJsonPart : random.oneIn(12) ? repeat : random.pick(BYTE_EDITS);
    input = edit(input, material).subarray(0, sample.length + 2 * material.growthBytes);
  }
  return input;
}
