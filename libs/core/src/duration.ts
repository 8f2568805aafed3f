import { LedgerError } from './errors.js';

const UNIT_MS: Readonly<Record<string, number>> = {
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
  w: 604_800_000,
};
const PART = /(\d{1,12}(?:\.\d{1,9})?)(ms|s|m|h|d|w)/g;

/** Whether the text is a duration as the engine writes them (`500ms`, `1h30m`), or in days or weeks. */
export function isDuration(text: string): boolean {
  return text !== '' && text.replace(PART, '') === '';
}

export function parseDurationMs(text: string): number {
  if (!isDuration(text)) {
    throw new LedgerError('invalid', 'bad_duration', `"${text}" is not a duration.`, {
      remedy: 'Write a number and a unit (ms, s, m, h, d or w), such as 30s or 1h30m.',
    });
  }
  let total = 0;
  for (const [, amount, unit = ''] of text.matchAll(PART)) total += Number(amount) * (UNIT_MS[unit] ?? 0);
  return Math.round(total);
}
