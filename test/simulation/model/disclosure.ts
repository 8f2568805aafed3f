import assert from 'node:assert';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Every attribute value and every note begins with this. */
export const CANARY = 'canary-';
export const SECRET = `${CANARY}secret-`;

export function requireNothingInClear(directory: string): void {
  if (!existsSync(directory)) return;
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    const path = join(directory, entry.name);
    if (entry.isDirectory()) requireNothingInClear(path);
    else assert(!readFileSync(path).includes(CANARY), `${entry.name} holds a value in clear.`);
  }
}

export function showsNoSecret(answer: unknown): boolean {
  return !JSON.stringify(answer).includes(SECRET);
}
