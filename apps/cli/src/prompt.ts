import { createInterface } from 'node:readline/promises';
import { LedgerError } from '#core';
import type { CommonOptions } from './common-options.js';
import { plain } from './output/terminal.js';

/** Undefined after Ctrl-C or Ctrl-D. */
export async function ask(question: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(plain(question)).catch(() => undefined);
  terminal.close();
  return answer?.trim();
}

/** True with `--yes`; false when nobody is there to ask. */
export async function confirm(question: string, { yes }: CommonOptions): Promise<boolean> {
  if (yes) return true;
  if (!process.stdin.isTTY) return false;
  return /^y(es)?$/i.test((await ask(`${question} [y/N] `)) ?? '');
}

export async function requireConfirmation(question: string, options: CommonOptions): Promise<void> {
  if (await confirm(question, options)) return;
  throw new LedgerError('invalid', 'not_confirmed', `Not confirmed, so nothing was changed: ${question}`, {
    remedy: 'Answer y, or pass --yes.',
  });
}
