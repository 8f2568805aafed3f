import { execFile, spawn } from 'node:child_process';
import { createReadStream, readdirSync } from 'node:fs';
import { mkdtemp, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, isAbsolute, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { getOrAdd, LedgerError } from '#core';
import type { Environment } from '#local';
import type { EngineCommand, Place } from './engine-command.js';

const MAX_PIPED_BYTES = 64 * 1024 * 1024;
const FILE_FLAG = /^(-(?:var|target|exclude)-file=)(.*)$/s;
export const LOADED_BY_DEFAULT = /^(terraform|.*\.auto)\.tfvars(\.json)?$/;
/** These paths name a different file in each process. */
const OWN_DESCRIPTOR = /^\/(dev\/(stdin$|fd\/)|proc\/self\/)/;

/** A pipe can be read once in the life of the process, which runs the engine several times. */
const pipes = new Map<string, Promise<Buffer | undefined>>();

/** Where the engine looks for a file that a flag names. `resolve` would be wrong about `..` after a link. */
export function pathFrom({ cwd, chdir = '.' }: Place, name: string): string {
  return [chdir, name].reduce((base, next) => (isAbsolute(next) ? next : `${base}/${next}`), cwd);
}

async function readPipe(path: string): Promise<Buffer | undefined> {
  const found = await stat(path).catch(() => undefined);
  if (!found || (found.isFile() && !OWN_DESCRIPTOR.test(path))) return undefined;
  const bytes = await buffer(createReadStream(path, { end: MAX_PIPED_BYTES })).catch(() => undefined);
  if (!bytes || bytes.length <= MAX_PIPED_BYTES) return bytes;
  throw new LedgerError('too-large', 'input_too_large', `${path} gives more than 64 MiB.`, {
    remedy: 'Save it to a file, and name that.',
  });
}

/** What an input such as `<(sops -d secrets.tfvars)` gave. Undefined for one that the engine can read for itself. */
function pipedBytes(path: string): Promise<Buffer | undefined> {
  return getOrAdd(pipes, path, () => readPipe(path));
}

/** The text of a file that the engine will read too. One that is missing is for the engine to report. */
export async function readInput(path: string): Promise<Buffer | undefined> {
  return (await pipedBytes(path)) ?? readFile(path).catch(() => undefined);
}

/** Its settings are read by us as well as by the engine, so a pipe becomes a private file. */
export async function withRereadableSettings(
  { cwd }: Place,
  env: Environment,
  directory: string,
): Promise<Environment> {
  const bytes = env.TF_CLI_CONFIG_FILE && (await pipedBytes(pathFrom({ cwd }, env.TF_CLI_CONFIG_FILE)));
  if (!bytes) return env;
  const copy = join(directory, 'settings.tfrc');
  await writeFile(copy, bytes);
  return { ...env, TF_CLI_CONFIG_FILE: copy };
}

/** Gives one engine command a fresh pipe for each that the user named, so that their secrets stay off the disk. */
export async function feedPipedInputs({
  args,
  place,
  janitor,
}: EngineCommand): Promise<{ args: string[]; close: () => void }> {
  const ended = new AbortController();
  // Opening a pipe waits for its reader, which may never come.
  const feed = (pipe: string, bytes: Buffer): void =>
    void spawn('/bin/sh', ['-c', 'exec cat >"$0"', pipe], {
      stdio: ['pipe', 'ignore', 'ignore'],
      signal: ended.signal,
    })
      .on('error', () => undefined)
      .stdin.on('error', () => undefined)
      .end(bytes);
  const repeated = async (word: string): Promise<string> => {
    const [, flag, name] = FILE_FLAG.exec(word) ?? [];
    const bytes = name && (await pipedBytes(pathFrom(place, name)));
    if (!bytes) return word;
    // The end of its name tells the engine whether it is JSON.
    const pipe = join(await mkdtemp(join(janitor.directory, 'input-')), basename(name));
    await promisify(execFile)('mkfifo', [pipe]);
    feed(pipe, bytes);
    return `${flag}${pipe}`;
  };
  const close = (): void => ended.abort();
  try {
    // No flag can redirect a file that the engine loads by default, so that pipe itself is filled again.
    for (const entry of readdirSync(pathFrom(place, '.'), { withFileTypes: true })) {
      const pipe = pathFrom(place, entry.name);
      const bytes = entry.isFIFO() && LOADED_BY_DEFAULT.test(entry.name) && (await pipedBytes(pipe));
      if (bytes) feed(pipe, bytes);
    }
    return { args: await Promise.all(args.map(repeated)), close };
  } catch (error) {
    close();
    throw error;
  }
}
