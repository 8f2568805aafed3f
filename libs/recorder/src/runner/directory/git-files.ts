import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { orUndefined } from '#core';

/** A working tree, and where git keeps its files. The two directories differ in a linked worktree. */
export interface Checkout {
  readonly root: string;
  readonly gitDirectory: string;
  readonly commonDirectory: string;
}

export interface Head {
  readonly commit: string;
  readonly branch?: string | undefined;
}

const MAX_FILE_BYTES = 64 * 1024 * 1024;
export const COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

/** Empty unless it is an ordinary file that can be read. */
function textOf(path: string): string {
  const stats = orUndefined(() => statSync(path));
  if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return '';
  return orUndefined(() => readFileSync(path, 'utf8').trim()) ?? '';
}

export function findCheckout(directory: string): Checkout | undefined {
  const entry = join(directory, '.git');
  if (!existsSync(entry))
    return dirname(directory) === directory ? undefined : findCheckout(dirname(directory));
  const gitDirectory = resolve(directory, /^gitdir: (.+)$/.exec(textOf(entry))?.[1] ?? '.git');
  const commonDirectory = resolve(gitDirectory, textOf(join(gitDirectory, 'commondir')));
  return { root: directory, gitDirectory, commonDirectory };
}

/** Read without git. Undefined before the first commit, and for a branch in a reftable. */
export function readHead({ gitDirectory, commonDirectory }: Checkout): Head | undefined {
  const head = textOf(join(gitDirectory, 'HEAD'));
  if (COMMIT.test(head)) return { commit: head };
  const [, reference, branch] = /^ref: (refs\/heads\/(?!.*\.\.)(\S+))$/.exec(head) ?? [];
  if (reference === undefined) return undefined;
  const commit =
    textOf(join(commonDirectory, reference)) ||
    textOf(join(commonDirectory, 'packed-refs'))
      .split('\n')
      .find((line) => line.endsWith(` ${reference}`))
      ?.split(' ')[0];
  return commit && COMMIT.test(commit) ? { commit, branch } : undefined;
}
