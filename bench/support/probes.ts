import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from './measure.js';

const IDLE_MS = 5000;
const IDLE_SPELLS = 3;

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

/** That of the quietest spell. A server's first requests, or a disk that is still busy, would flatter a comparison. */
export async function p99WhenIdle(intervalMs: number, probe: () => Promise<number>): Promise<number> {
  const spells: number[] = [];
  while (spells.length < IDLE_SPELLS) spells.push(await p99During(sleep(IDLE_MS), intervalMs, probe));
  return Math.min(...spells);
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
