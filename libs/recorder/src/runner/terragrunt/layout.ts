// Terragrunt runs the engine in a copy: DOWNLOADS/hash of the unit's directory/hash of its source/the module's path.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orUndefined } from '#core';

/** The default for DOWNLOADS, in each unit. */
export const CACHE = '.terragrunt-cache';
const UNIT_FILES = ['terragrunt.hcl', 'terragrunt.hcl.json'];
const TOP_OF_COPY = '.terragrunt-source-version';
const MAX_COPIES = 50;

export interface Copy {
  readonly downloads: string;
  readonly unitHash: string;
}

export function hashOfUnit(directory: string): string {
  return createHash('sha1').update(directory).digest('base64url');
}

/** The copy that an absolute path is in. */
export function copyAround(directory: string): Copy | undefined {
  const parent = dirname(directory);
  if (existsSync(join(directory, TOP_OF_COPY)))
    return { downloads: dirname(parent), unitHash: basename(parent) };
  return parent === directory ? undefined : copyAround(parent);
}

export function isCopy(directory: string): boolean {
  return copyAround(directory) !== undefined;
}

export function unitFile(directory: string): string | undefined {
  return UNIT_FILES.map((name) => join(directory, name)).find((file) => existsSync(file));
}

/** A unit's own directory. It lacks what Terragrunt generates, such as the backend, so the engine must not run there. */
export function isUnitSource(directory: string): boolean {
  return (
    unitFile(directory) !== undefined && !isCopy(directory) && !existsSync(join(directory, '.terraform'))
  );
}

/** The root module in each copy of a unit. It has several if its `source` has changed. */
export function copiesOf(unit: string, downloads: string, source: string): string[] {
  const modulePath = /(?<!:|:\/)\/\/([^?]*)/.exec(source)?.[1] ?? '';
  const parent = join(downloads, hashOfUnit(unit));
  const names = orUndefined(() => readdirSync(parent)) ?? [];
  return names.slice(0, MAX_COPIES).map((name) => join(parent, name, modulePath));
}
