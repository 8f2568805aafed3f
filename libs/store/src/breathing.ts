import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Steps } from '#core';

const SLICE_MS = 2;

/** Most steps take less time than reading the clock. */
const STEPS_PER_LOOK = 8;

/** A turn of the event loop that is shorter than this served no request. */
const QUIET_TURN_MS = 0.25;

/** However busy the server is, long work gets a slice after this many turns. */
const MAX_BUSY_TURNS = 4;

/** Long tasks that wait for their next slice. */
const paused: (() => void)[] = [];

/**
 * Node accepts one connection in each turn of its event loop, so long turns let new connections pile up.
 * Tasks therefore get their slices one at a time, and requests go first.
 */
async function resumeInTurn(): Promise<void> {
  while (paused.length > 0) {
    await nextTurn();
    for (let turns = 0; turns < MAX_BUSY_TURNS; turns++) {
      const start = performance.now();
      await nextTurn();
      if (performance.now() - start < QUIET_TURN_MS) break;
    }
    paused.shift()?.();
  }
}

function nextSlice(): Promise<void> {
  return new Promise((resume) => {
    if (paused.push(resume) === 1) void resumeInTurn();
  });
}

/** A function that yields to the event loop once its caller has held it for a slice. */
export function breathing(): () => Promise<void> | undefined {
  let sliceEnd = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < sliceEnd) return undefined;
    return nextSlice().then(() => {
      sliceEnd = performance.now() + SLICE_MS;
    });
  };
}

/** Runs the steps a slice at a time. */
export async function inSlices<Result>(steps: Steps<Result>): Promise<Result> {
  const breathe = breathing();
  for (let taken = 1; ; taken++) {
    const step = steps.next();
    if (step.done) return step.value;
    const pause = taken % STEPS_PER_LOOK === 0 && breathe();
    if (pause) await pause;
  }
}
