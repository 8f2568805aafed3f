import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** A file of the installed package, wherever the build has put the code that asks. */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('tfledger/package.json')), path);
}
