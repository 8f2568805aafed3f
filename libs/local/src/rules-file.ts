import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LedgerError, messageOf } from '#core';

export const RULES_FILE = 'tfledger.yaml';
const MISNAMED = ['tfledger.yml', 'tfledger.yaml.txt'];

/** The text of a directory's tfledger.yaml, if it has one. */
export async function readRulesFile(directory: string): Promise<string | undefined> {
  const path = join(directory, RULES_FILE);
  if (!existsSync(path)) {
    const misnamed = MISNAMED.find((name) => existsSync(join(directory, name)));
    if (!misnamed) return undefined;
    throw new LedgerError('invalid', 'bad_rules', `${misnamed} is not read.`, {
      remedy: `Rename it to ${RULES_FILE}.`,
    });
  }
  // Every command asks, and most directories have no such file.
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new LedgerError('invalid', 'bad_rules', `${RULES_FILE} cannot be read: ${messageOf(error)}`);
  });
  return legacyHookDecode(bytes);
}
