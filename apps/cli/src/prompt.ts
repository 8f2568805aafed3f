import { createInterface } from 'node:readline/promises';
import { LedgerError } from '#core';
import type { CommonOptions } from './options.js';

/** True with `--yes`; false when nobody is there to ask. */
export async function confirm(question: string, { yes }: CommonOptions): Promise<boolean> {
  if (yes) return true;
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^y(es)?$/i.test((await terminal.question(`${question} [y/N] `)).trim());
  } catch {
    // Ctrl-C and Ctrl-D both mean no.
    return false;
  } finally {
    terminal.close();
  }
}

export async function requireConfirmation(question: string, options: CommonOptions): Promise<void> {
  if (await confirm(question, options)) return;
  throw new LedgerError('invalid', 'not_confirmed', `Not confirmed, so nothing was changed: ${question}`, {
    remedy: 'Answer y, or pass --yes.',
  });
}
