import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 4;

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
