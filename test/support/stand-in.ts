import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './cleanup.js';
import { PROJECT_ROOT } from './ledger.js';

export const STAND_IN_PATH = join(PROJECT_ROOT, 'dist/bundle/tfledger-engine.js');

/** A folder with links to the built tfledger-engine, as npm installs it. */
export function standInFolder(...names: string[]): string {
  const folder = tempDir('bin');
  chmodSync(STAND_IN_PATH, 0o755);
  for (const name of names) symlinkSync(STAND_IN_PATH, join(folder, name));
  return folder;
}
