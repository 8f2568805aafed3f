export function percentile(samples: number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.ceil(fraction * sorted.length) - 1]!;
}

export async function timeMs(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/**
 * Takes one sample from each contender in every round, starting with a different one each time so that a
 * busy moment or a warm cache favours none, and returns their medians. A contender returns its own sample,
 * which lets it prepare and tidy up off the clock.
 */
export async function interleave<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<number>>,
  beforeRound?: () => unknown,
): Promise<Record<Name, number>> {
  const names = Object.keys(contenders) as Name[];
  const samples = names.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    await beforeRound?.();
    for (const offset of names.keys()) {
      const turn = (round + offset) % names.length;
      samples[turn]!.push(await contenders[names[turn]!]());
    }
  }
  const medians = names.map((name, turn) => [name, percentile(samples[turn]!, 0.5)]);
  return Object.fromEntries(medians) as Record<Name, number>;
}
