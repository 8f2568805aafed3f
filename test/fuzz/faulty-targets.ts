// Parsers with one fault each, on the input "bad", to show that the fuzzer catches them.
import { LedgerError } from '#core';
import type { Target } from './target.js';

const kept: unknown[] = [];
const recurse = (depth: number): number => recurse(depth + 1) + 1;

const FAULTS: Record<string, () => unknown> = {
  'throws a named error': () => Promise.reject(new LedgerError('invalid', 'bad', 'It is bad.')),
  'throws a TypeError': () => (undefined as any).length,
  'overflows the stack': () => recurse(0),
  'fills the heap': () => Array.from({ length: 1000 }, () => new Array(1_000_000).fill(0)),
  'fills buffers': () => kept.push(Buffer.alloc(300 * 1024 * 1024, 1)),
  'never ends': () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
};

export const TARGETS: Target[] = Object.entries(FAULTS).map(([name, fault]) => ({
  name,
  samples: ['good'],
  extremes: ['bad'],
  words: [],
  check: (input) => input.toString() === 'bad' && fault(),
}));
