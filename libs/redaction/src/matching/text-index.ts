/** Texts shorter than this are not looked for inside others. */
export const MIN_EMBEDDED_LENGTH = 6;

const BASE = 0x9e3779b1 | 0;
const { imul } = Math;

/** The hash of each prefix of a text, from which that of any part follows in constant time. */
function prefixHashes(text: string): Int32Array {
  const hashes = new Int32Array(text.length + 1);
  for (let at = 0, hash = 0; at < text.length; at++)
    hashes[at + 1] = hash = (imul(hash, BASE) + text.charCodeAt(at)) | 0;
  return hashes;
}

function powerOfBase(exponent: number): number {
  let power = 1;
  for (let rest = exponent, square = BASE; rest > 0; rest >>>= 1, square = imul(square, square))
    if (rest & 1) power = imul(power, square);
  return power;
}

const OPENING_POWER = powerOfBase(MIN_EMBEDDED_LENGTH);

const OPENING_MASK = 0x3ff;

interface Found<Value> {
  readonly start: number;
  end: number;
  readonly value: Value;
}

interface OfLength<Value> {
  readonly power: number;
  readonly byHash: Map<number, Value[]>;
}

/**
 * Finds many texts inside another by their hashes (Rabin and Karp), in time that does not depend on how long they are.
 * A match is not compared again: the rare false one only hides a little more.
 */
export class TextIndex<Value> {
  private readonly byOpening = new Map<number, Map<number, OfLength<Value>>>();
  /** By the last bits of an opening's hash; quicker to ask than the map. */
  private readonly mayOpen = new Uint8Array(OPENING_MASK + 1);

  add(text: string, value: Value): void {
    const hashes = prefixHashes(text);
    const [opening = 0, hash = 0] = [hashes[MIN_EMBEDDED_LENGTH], hashes[text.length]];
    const byLength = this.byOpening.get(opening) ?? new Map<number, OfLength<Value>>();
    const ofLength = byLength.get(text.length) ?? {
      power: powerOfBase(text.length),
      byHash: new Map<number, Value[]>(),
    };
    ofLength.byHash.set(hash, [...(ofLength.byHash.get(hash) ?? []), value]);
    this.mayOpen[opening & OPENING_MASK] = 1;
    this.byOpening.set(opening, byLength.set(text.length, ofLength));
  }

  /** Nearly every text has none, and that can be told without keeping any hash. */
  private hasOpening(text: string): boolean {
    for (let at = 0, hash = 0; at < text.length; at++) {
      const leaving =
        at < MIN_EMBEDDED_LENGTH ? 0 : imul(text.charCodeAt(at - MIN_EMBEDDED_LENGTH), OPENING_POWER);
      hash = (imul(hash, BASE) + text.charCodeAt(at) - leaving) | 0;
      if (at >= MIN_EMBEDDED_LENGTH - 1 && this.mayOpen[hash & OPENING_MASK] && this.byOpening.has(hash))
        return true;
    }
    return false;
  }

  /** Matches of one value that overlap are joined. */
  find(text: string): Found<Value>[] {
    if (this.byOpening.size === 0 || !this.hasOpening(text)) return [];
    const hashes = prefixHashes(text);
    const hashOf = (start: number, length: number, power: number): number =>
      ((hashes[start + length] ?? 0) - imul(hashes[start] ?? 0, power)) | 0;
    const found: Found<Value>[] = [];
    const lastOf = new Map<Value, Found<Value>>();
    for (let start = 0; start + MIN_EMBEDDED_LENGTH <= text.length; start++) {
      const byLength = this.byOpening.get(hashOf(start, MIN_EMBEDDED_LENGTH, OPENING_POWER));
      if (!byLength) continue;
      for (const [length, { power, byHash }] of byLength) {
        const end = start + length;
        for (const value of (end <= text.length && byHash.get(hashOf(start, length, power))) || []) {
          const last = lastOf.get(value);
          const match = last && start <= last.end ? last : { start, end, value };
          if (match !== last) found.push(match);
          match.end = Math.max(match.end, end);
          lastOf.set(value, match);
        }
      }
    }
    return found;
  }
}
