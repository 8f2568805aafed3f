import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { getOrAdd, orUndefined } from '#core';
import type { Environment } from '#local';
import { findCheckout } from '../directory/git-files.js';
import { CACHE, hashOfUnit, type Copy } from './layout.js';
import { runningTerragrunt, workingDirectoryOf } from './process.js';

const MAX_SEARCHED = 50_000;
const SKIPPED = new Set(['.git', '.terraform', CACHE, 'node_modules']);

const found = new Map<string, { readonly unit?: string }>();

function searchBelow(root: string, { downloads, unitHash }: Copy): string | undefined {
  const queue = [root];
  for (const directory of queue) {
    if (hashOfUnit(directory) === unitHash) return directory;
    if (queue.length >= MAX_SEARCHED || directory === downloads) continue;
    for (const entry of orUndefined(() => readdirSync(directory, { withFileTypes: true })) ?? [])
      if (entry.isDirectory() && !SKIPPED.has(entry.name)) queue.push(join(directory, entry.name));
  }
  return undefined;
}

function search(copy: Copy, env: Environment): string | undefined {
  const beside = dirname(copy.downloads);
  if (hashOfUnit(beside) === copy.unitHash) return beside;
  const terragrunt = runningTerragrunt();
  // Terragrunt leaves PWD as the shell set it, and hashes a path with its symbolic links.
  const starts = [terragrunt && workingDirectoryOf(terragrunt, env), env.PWD].flatMap((start) => start ?? []);
  for (const root of new Set([...starts, ...starts.flatMap((start) => findCheckout(start)?.root ?? [])])) {
    const unit = searchBelow(root, copy);
    if (unit !== undefined) return unit;
  }
  return undefined;
}

/** The directory of the unit that a copy was made for. Only its hash is known, which proves a candidate right. */
export function findUnit(copy: Copy, env: Environment): string | undefined {
  return getOrAdd(found, copy.unitHash, () => ({ unit: search(copy, env) })).unit;
}
