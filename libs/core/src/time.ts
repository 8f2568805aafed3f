import { isDuration, parseDurationMs } from './duration.js';
import { LedgerError } from './errors.js';

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?))? ?(Z|[+-]\d\d:?\d\d)?$/;

function isoInstant(text: string): number {
  const [, day, time = '00:00', zone = 'Z'] = ISO_TIME.exec(text) ?? [];
  // Date would take 30 February for a day in March.
  return new Date(`${day}`).toJSON()?.startsWith(`${day}`) ? Date.parse(`${day}T${time}${zone}`) : NaN;
}

/** An ISO 8601 time (UTC unless it has a zone), or a duration before `now`, as `toISOString` prints it. */
export function parseTime(text: string, now: Date): string {
  const time = new Date(
    isDuration(text) ? Math.max(0, now.getTime() - parseDurationMs(text)) : isoInstant(text),
  );
  if (!Number.isNaN(time.getTime())) return time.toISOString();
  throw new LedgerError('invalid', 'bad_time', `"${text}" is not a time.`, {
    remedy: 'Write a time such as 2026-03-01 or 2026-03-01T14:30Z, or an age such as 2d.',
  });
}
