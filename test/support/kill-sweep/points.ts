import fc from 'fast-check';
import { MUTATIONS } from './stack.js';

export const VICTIMS = ['engine', 'group', 'everything', 'server'] as const;

export interface KillPoint {
  readonly victim: (typeof VICTIMS)[number];
  readonly parallelism: number;
  /** How many mutations reach the API before the one that is in flight at the kill. */
  readonly after: number;
  /** Whether the API carries that one out. */
  readonly afterEffect: boolean;
  /** After this many the API stalls for so long that the engine then saves a snapshot. */
  readonly stallAfter?: number;
  /** The quick way to a snapshot: the engine is interrupted before the kill. It starts nothing after that. */
  readonly interrupts?: boolean;
}

const MAX_PARALLELISM = 10;

const between = (min: number, max: number): fc.Arbitrary<number> => fc.integer({ min, max });

type Draw = Pick<KillPoint, 'after' | 'stallAfter'>;

/** A mutation that had to wait for a free slot shows that an earlier one has ended. */
function drawWithStall(parallelism: number): fc.Arbitrary<Draw> {
  return between(parallelism + 1, MUTATIONS - parallelism - 1).chain((stallAfter) =>
    between(stallAfter + parallelism, MUTATIONS - 1).map((after) => ({ stallAfter, after })),
  );
}

export function killPoints(
  seed: number,
  victim: KillPoint['victim'],
  count: number,
  { stalls = false } = {},
): KillPoint[] {
  const point = between(2, MAX_PARALLELISM).chain((parallelism) => {
    const draw = stalls ? drawWithStall(parallelism) : fc.record({ after: between(0, MUTATIONS - 1) });
    return fc
      .tuple(draw, fc.boolean())
      .map(([drawn, afterEffect]): KillPoint => ({ victim, parallelism, ...drawn, afterEffect }));
  });
  return fc.sample(fc.noBias(point), { seed, numRuns: count });
}

/** The victims take turns, and two rounds in three come after a snapshot. */
export function sweepPoints(seed: number, count: number): KillPoint[] {
  return Array.from({ length: count }, (_, index) => {
    const stalls = Math.floor(index / VICTIMS.length) % 3 !== 1;
    return killPoints(seed * 10_000 + index, VICTIMS[index % VICTIMS.length]!, 1, { stalls })[0]!;
  });
}
