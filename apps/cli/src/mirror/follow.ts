import { hasCode, LedgerError, messageOf, pause } from '#core';
import { remark } from '../output/terminal.js';
import { MemoryOfPasses } from './memory-of-passes.js';
import { mirrorSource, type Pass } from './mirror-source.js';

/** A wrong bucket or credential is better refused at the start. Later only the ledger's own refusal is final. */
function isFinal(error: unknown, hasWorked: boolean): boolean {
  if (!(error instanceof LedgerError)) return true;
  if (error.kind === 'unauthenticated' || hasCode(error, 'forbidden')) return true;
  return !hasWorked && !['unavailable', 'rate-limited', 'internal'].includes(error.kind);
}

/** Goes through the source again and again, until it is stopped. `onOutcome` hears only of news. */
export async function follow(pass: Pass, intervalMs: number): Promise<void> {
  const { stop, downloads } = pass;
  const memory = new MemoryOfPasses(() => performance.now());
  let [hasWorked, trouble] = [false, ''];
  while (!stop.aborted) {
    try {
      await mirrorSource({
        ...pass,
        isDue: (history) => memory.isDue(history),
        onOutcome: (outcome, history) => void (memory.note(outcome, history) && pass.onOutcome(outcome)),
      });
      if (!hasWorked || trouble) remark(`Following ${downloads.source.url}.`);
      [hasWorked, trouble] = [true, ''];
    } catch (error) {
      if (stop.aborted) return;
      if (isFinal(error, hasWorked)) throw error;
      if (messageOf(error) !== trouble) remark(`Warning: ${messageOf(error)} Trying again until it passes.`);
      trouble = messageOf(error);
    }
    await pause(intervalMs, stop);
  }
}
