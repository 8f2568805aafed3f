import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Steps } from '#core';

const SLICE_MS = 4;

/** Most steps take less time than reading the clock. */
const STEPS_PER_LOOK = 8;

/** A function that yields to the event loop once its caller has held it for a slice. */
export function breathing(): () => Promise<void> | undefined {
  let sliceEnd = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < sliceEnd) return undefined;
    return nextTurn().then(() => {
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
