import { Worker } from 'node:worker_threads';
import { OUT_OF_MEMORY } from '../protocol.js';

const LOOK_MS = 20;

const PROGRAM = `
  const { bytes, parent } = process.getBuiltinModule('node:worker_threads').workerData;
  setInterval(() => {
    const isTooLarge = process.memoryUsage.rss() > bytes;
    if (isTooLarge) process.getBuiltinModule('node:fs').writeSync(2, ${JSON.stringify(OUT_OF_MEMORY)});
    if (isTooLarge || process.ppid !== parent) process.kill(process.pid, 'SIGKILL');
  }, ${LOOK_MS});
`;

/** SQLite cannot be interrupted, so another thread ends the process when it is too large, or its server has died. */
export function watchOver(bytes: number): void {
  // Piping the thread's output would make this process's own non-blocking.
  const options = { eval: true, stdout: true, stderr: true, workerData: { bytes, parent: process.ppid } };
  new Worker(PROGRAM, options).unref();
}
