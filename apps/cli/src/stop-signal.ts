import { setMaxListeners } from 'node:events';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The first signal lets the command end in order. A second ends it at once. */
export function stopOnFirstSignal(stopping: AbortController): void {
  // Each request under way listens.
  setMaxListeners(0, stopping.signal);
  const stop = (): void => {
    for (const name of SIGNALS) process.off(name, stop);
    stopping.abort();
  };
  for (const name of SIGNALS) process.on(name, stop);
}
