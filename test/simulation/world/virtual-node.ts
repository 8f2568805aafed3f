// Replaces every part of Node through which real time, threads or entropy would reach the product.
// It changes the whole process, so a simulation never shares one with other tests.
import crypto from 'node:crypto';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import zlib from 'node:zlib';
import type { Random } from './random.js';
import type { Scheduler, Task } from './scheduler.js';

const EPOCH_MS = Date.parse('2026-03-01T00:00:00Z');

let scheduler: Scheduler;
let random: Random;

class Timer {
  private task: Task | undefined;

  constructor(callback: () => void, delayMs: number, repeats: boolean) {
    const owner = scheduler.current;
    const fire = () => {
      if (repeats) arm();
      callback();
    };
    // Time stands still for the checks.
    const arm = () => (this.task = owner && scheduler.after(owner, Math.max(1, delayMs), fire));
    arm();
  }

  clear(): void {
    if (this.task) scheduler.cancel(this.task);
  }

  unref(): this {
    return this;
  }
}

function replaceTime(): void {
  const clear = (timer?: Timer) => timer?.clear?.();
  Object.assign(globalThis, {
    setTimeout: (callback: () => void, delayMs = 0) => new Timer(callback, delayMs, false),
    setInterval: (callback: () => void, delayMs = 0) => new Timer(callback, delayMs, true),
    clearTimeout: clear,
    clearInterval: clear,
  });
  const pause = async (delayMs: number) => scheduler.current && scheduler.moveTo(scheduler.current, delayMs);
  Object.assign(timers, { setTimeout: pause, setImmediate: () => pause(0) });
  Date.now = () => EPOCH_MS + scheduler.nowMs + (scheduler.current?.skewMs ?? 0);
  // Long work never uses up its slice: it would wait in a queue of the process, which the servers here share.
  performance.now = () => 0;
}

function replaceThreads(): void {
  for (const name of ['brotliCompress', 'brotliDecompress', 'deflateRaw', 'inflateRaw'] as const) {
    const inThisThread = (bytes: Buffer, ...rest: any[]) => {
      const done = rest.pop();
      done(null, zlib[`${name}Sync`](bytes, ...rest));
    };
    Object.defineProperty(zlib, name, { value: inThisThread });
  }
  for (const name of ['mkdir', 'readFile', 'writeFile'] as const) {
    fs.promises[name] = async (...args: any[]) => {
      if (name !== 'readFile' && scheduler.current?.diskFull)
        throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
      return (fs[`${name}Sync`] as any)(...args);
    };
  }
}

/** From here on, the process lives in this scheduler's time and draws on this entropy. */
export function enterSimulation(itsScheduler: Scheduler, entropy: Random): void {
  const isFirst = scheduler === undefined;
  [scheduler, random] = [itsScheduler, entropy];
  if (!isFirst) return;
  replaceTime();
  replaceThreads();
  Object.assign(crypto, { randomBytes: (length: number) => random.bytes(length) });
  syncBuiltinESMExports();
}
