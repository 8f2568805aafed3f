import { percentile } from './measure.js';

/**
 * The 99th percentile of a probe while some work lasts. Probes start at a steady rate whether or not earlier ones
 * have been answered: one after another, a long stall would count as a single slow sample.
 */
export async function p99During(
  work: Promise<unknown>,
  intervalMs: number,
  probe: () => Promise<number>,
): Promise<number> {
  const samples: Promise<number>[] = [];
  const timer = setInterval(() => samples.push(probe()), intervalMs);
  await work.finally(() => clearInterval(timer));
  return percentile(await Promise.all(samples), 0.99);
}

/** Gives each probe something that no other is using, such as a state to lock. */
export function withOwn<Item>(
  make: (count: number) => Item,
  probe: (item: Item) => Promise<number>,
): () => Promise<number> {
  const free: Item[] = [];
  let made = 0;
  return () => {
    const item = free.pop() ?? make(made++);
    return probe(item).finally(() => free.push(item));
  };
}
