import { createReadStream } from 'node:fs';
import { readFile, readdir, readlink } from 'node:fs/promises';
import { getOrAdd } from '#core';

const READ_BYTES = 4 * 1024 * 1024;

/** Go writes the name of its main module into a program. */
const ENGINE_MODULES = ['\nmod\tgithub.com/hashicorp/terraform\t', '\nmod\tgithub.com/opentofu/opentofu\t'];

const verdicts = new Map<string, Promise<boolean>>();

/** Whether the file holds one of the texts. A file that may only be run holds none. */
export async function holdsAny(path: string, texts: readonly string[]): Promise<boolean> {
  const overlap = Math.max(...texts.map(({ length }) => length));
  let seam = Buffer.alloc(0);
  try {
    for await (const chunk of createReadStream(path, {
      highWaterMark: READ_BYTES,
    }) as AsyncIterable<Buffer>) {
      const across = Buffer.concat([seam, chunk.subarray(0, overlap)]);
      if (texts.some((text) => across.includes(text) || chunk.includes(text))) return true;
      seam = Buffer.from(chunk.subarray(-overlap));
    }
  } catch {
    // It is taken for an unknown wrapper.
  }
  return false;
}

/** Whether the program is Terraform or OpenTofu itself. */
export function isEngineProgram(path: string): Promise<boolean> {
  return getOrAdd(verdicts, path, () => holdsAny(path, ENGINE_MODULES));
}

/** The processes with an argument that passes the test. Undefined where there is no /proc. */
async function processesWith(isWanted: (argument: string) => boolean): Promise<number[] | undefined> {
  const names = await readdir('/proc').catch(() => undefined);
  const found: number[] = [];
  for (const pid of names?.filter((name) => /^\d+$/.test(name)) ?? []) {
    const given = await readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '');
    if (given.split('\0').some(isWanted)) found.push(Number(pid));
  }
  return names && found;
}

/** Equal in two processes that can see each other. Undefined where there is no /proc. */
export function processTable(): Promise<string | undefined> {
  return Promise.all([
    readFile('/proc/sys/kernel/random/boot_id', 'utf8'),
    readlink('/proc/self/ns/pid'),
  ]).then(
    ([boot, namespace]) => `${boot.trim()} ${namespace} ${process.getuid?.()}`,
    () => undefined,
  );
}

export function processesNaming(directory: string): Promise<number[] | undefined> {
  return processesWith((argument) => argument.includes(directory));
}

/**
 * The engine that a wrapper has started with this argument, which must be one that no other command has.
 * Undefined before it starts, after it ends, and where there is no /proc.
 */
export async function engineProcessWith(argument: string): Promise<number | undefined> {
  for (const pid of (await processesWith((given) => given === argument)) ?? []) {
    if (await readlink(`/proc/${pid}/exe`).then(isEngineProgram, () => false)) return pid;
  }
  return undefined;
}
