import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orUndefined } from '#core';
import { isConfigurationFile } from '#terraform';

/** What an engine reads or writes in its directory by default. */
const ENGINE_FILE = /^\.terraform\.lock\.hcl$|\.tfvars(\.json)?$|\.tfstate(\.backup)?$|^crash\.log$/;

function mirror(root: string, directory: string, skips: (name: string) => boolean): void {
  mkdirSync(join(root, directory), { recursive: true });
  // A parent may allow passing through and not listing.
  for (const name of orUndefined(() => readdirSync(directory)) ?? []) {
    if (!skips(name)) symlinkSync(join(directory, name), join(root, directory, name));
  }
  const parent = dirname(directory);
  if (parent !== directory) mirror(root, parent, (name) => name === basename(directory));
}

/**
 * Makes the engine's working directory under `root`. Relative paths in it, `../` included, lead to what
 * they would from `inputs`, while the engine neither sees that directory's configuration nor writes there.
 */
export function scratchDirectory(root: string, inputs: string | undefined): string {
  if (inputs === undefined) mkdirSync(root);
  else mirror(root, inputs, (name) => isConfigurationFile(name) || ENGINE_FILE.test(name));
  return join(root, inputs ?? '');
}
