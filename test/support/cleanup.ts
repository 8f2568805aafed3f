import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const cleanups: (() => unknown)[] = [];

export function onCleanup(cleanup: () => unknown): void {
  cleanups.push(cleanup);
}

export function pendingCleanups(): number {
  return cleanups.length;
}

/** Runs the cleanups, newest first, until `keep` are left. One that fails does not stop the rest. */
export async function cleanUp(keep = 0): Promise<void> {
  const errors: unknown[] = [];
  for (const cleanup of cleanups.splice(keep).reverse()) {
    try {
      await cleanup();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

export function tempDir(label = 'test'): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), `tfledger-${label}-`)));
  onCleanup(() => rm(dir, { recursive: true, force: true, maxRetries: 3 }));
  return dir;
}
