import { lstatSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { createConnection, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { hasCode } from '#core';

/** A socket's path may have 103 bytes on macOS, and ours add about 40 to the temporary directory. */
const MAX_TMPDIR_BYTES = 60;
const PREFIX = 'tfledger-';
/** The run listens here while it lives. Unlike a process id, this means the same in every container. */
const OWNER = 'tfledger-run.sock';

/** Only its owner can enter it. It holds a run's sockets and plan. */
export interface RunDirectory {
  readonly path: string;
  remove(): void;
}

function parentDirectory(): string {
  const temporary = resolve(tmpdir());
  return Buffer.byteLength(temporary) > MAX_TMPDIR_BYTES ? '/tmp' : temporary;
}

export function createRunDirectory(): RunDirectory {
  const path = mkdtempSync(join(parentDirectory(), PREFIX));
  // A socket refuses connections until it listens, so it gets its name after that.
  const draft = join(path, 'draft.sock');
  const owner = createServer((visitor) => visitor.destroy())
    .listen(draft)
    .unref();
  renameSync(draft, join(path, OWNER));
  return {
    path,
    remove: () => {
      rmSync(path, { recursive: true, force: true });
      owner.close();
    },
  };
}

async function isAbandoned(directory: string): Promise<boolean> {
  const found = lstatSync(directory);
  const socket = join(directory, OWNER);
  if (!found.isDirectory() || found.uid !== process.getuid?.() || !lstatSync(socket).isSocket()) return false;
  return new Promise((answer) => {
    const visit = createConnection(socket, () => {
      visit.destroy();
      answer(false);
    });
    visit.on('error', (error) => answer(hasCode(error, 'ECONNREFUSED')));
  });
}

/** Removes the plans that runs left in clear when all their processes were killed. It never fails a command. */
export async function removeAbandonedRunDirectories(): Promise<void> {
  const parent = parentDirectory();
  const names = await readdir(parent).catch(() => []);
  await Promise.allSettled(
    names
      .filter((name) => name.startsWith(PREFIX))
      .map((name) => join(parent, name))
      .map(async (path) => (await isAbandoned(path)) && rmSync(path, { recursive: true, force: true })),
  );
}
