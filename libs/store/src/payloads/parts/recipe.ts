import { decode, encode } from '@msgpack/msgpack';
import { isWholeMsgpack, orUndefined } from '#core';

/** How to put a payload together. */
export interface Recipe {
  /** The start of the payload's SHA-256. */
  readonly digest: Uint8Array;
  /** Revisions in the stream of parts. Their parts are numbered through, from 0. */
  readonly blocks: readonly number[];
  /** Each is a part's number, or the bytes themselves. */
  readonly steps: readonly (number | Uint8Array)[];
}

/**
 * Parts mostly follow each other as they were stored, or repeat one that came just before. So a step is one byte,
 * which compresses to nearly nothing, and what else a jump or a literal needs is in lists of its own.
 */
const STEP = { next: 0, jump: 1, literal: 2, recent: 3 } as const;
const RECENT_PARTS = 16;
const BYTE = 256;

/** Newest first. */
function remember(recent: number[], part: number): void {
  const place = recent.indexOf(part);
  recent.splice(place < 0 ? RECENT_PARTS - 1 : place, 1);
  recent.unshift(part);
}

export function encodeRecipe({ digest, blocks, steps }: Recipe): Buffer {
  const [jumps, recent, literals]: [number[], number[], Uint8Array[]] = [[], [], []];
  let next = 0;
  const codes = Uint8Array.from(steps, (step) => {
    if (typeof step !== 'number') {
      literals.push(step);
      return STEP.literal;
    }
    const place = recent.indexOf(step);
    remember(recent, step);
    if (place >= 0) return STEP.recent + place;
    const code = step === next ? STEP.next : STEP.jump;
    if (code === STEP.jump) jumps.push(step);
    next = step + 1;
    return code;
  });
  const [high, low] = [jumps.map((part) => Math.floor(part / BYTE)), Uint8Array.from(jumps)];
  return Buffer.from(encode([digest, blocks, codes, high, low, literals]));
}

const isBytes = (value: unknown): value is Uint8Array => value instanceof Uint8Array;
const isIntegers = (list: unknown): list is number[] =>
  Array.isArray(list) && list.every(Number.isSafeInteger);

/** Undefined if the bytes are no recipe. Whether its steps are right, only the digest can tell. */
export function decodeRecipe(bytes: Buffer): Recipe | undefined {
  const stored = orUndefined(() => isWholeMsgpack(bytes) && decode(bytes));
  const [digest, blocks, codes, high, low, literals] = Array.isArray(stored) ? (stored as unknown[]) : [];
  if (!(isBytes(digest) && isIntegers(blocks) && isBytes(codes) && isIntegers(high) && isBytes(low)))
    return undefined;
  if (!Array.isArray(literals) || !literals.every(isBytes)) return undefined;
  const jumps = high.map((above, index) => above * BYTE + (low[index] ?? 0)).values();
  const inPlace = literals.values();
  const recent: number[] = [];
  let next = 0;
  const steps = Array.from(codes, (code) => {
    if (code === STEP.literal) return inPlace.next().value ?? -1;
    if (code === STEP.jump) next = jumps.next().value ?? -1;
    const part = code >= STEP.recent ? (recent[code - STEP.recent] ?? -1) : next++;
    remember(recent, part);
    return part;
  });
  return { digest, blocks, steps };
}
