import { closeSync, fsyncSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { spoolLine, type RecordBatch } from '#recording';

/** Where records wait while the server cannot take them. */
export interface Spool {
  /** Returns when the batch is on disk. */
  append(batch: RecordBatch): void;
  remove(): void;
}

function withFile(path: string, flags: string, use: (file: number) => void): void {
  const file = openSync(path, flags, 0o600);
  try {
    use(file);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** It blocks while it writes, which keeps its lines in order; it is used only during an outage. */
export function spoolFile(path: string, runId: string, key: Uint8Array): Spool {
  return {
    append(batch) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      withFile(path, 'a', (file) => writeFileSync(file, spoolLine(runId, key, batch)));
      // A new file's name is durable only with its directory.
      withFile(dirname(path), 'r', () => undefined);
    },
    remove: () => rmSync(path, { force: true }),
  };
}
