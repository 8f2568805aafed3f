const DAY_MS = 86_400_000;
const CLOCK_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?)(?:(?<=\.\d{3})\d{1,6})?)?$/;

/** What a time of day leaves out is taken from these. */
const EDGES = { since: '00:00:00.000', until: '23:59:59.999' };

export const READERS_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

export function isZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

/** What the zone's clocks show at an instant, as year-month-day. */
export function clockTime(instant: number, timeZone: string): string {
  return new Date(instant).toLocaleString('sv', { timeZone });
}

function offsetAt(instant: number, zone: string): number {
  return Date.parse(`${clockTime(instant, zone).replace(' ', 'T')}Z`) - Math.floor(instant / 1000) * 1000;
}

/**
 * A time as the zone's clocks show it, for the server, which reads UTC. An hour that the clocks repeat is covered
 * both times. Anything else, such as an age, a time with its own zone or a mistake, is left for the server to read.
 */
export function boundIn(zone: string, edge: keyof typeof EDGES, text: string): string {
  const [, day, time = ''] = CLOCK_TIME.exec(text.trim()) ?? [];
  const written = `${day}T${time}${EDGES[edge].slice(time.length)}Z`;
  const clock = Date.parse(written);
  if (new Date(clock).toJSON() !== written) return text.trim();
  const guesses = [-DAY_MS, DAY_MS].map((away) => clock - offsetAt(clock + away, zone));
  const fitting = guesses.filter((instant) => instant + offsetAt(instant, zone) === clock);
  // A time that the clocks skipped begins a range after the gap, and ends one before it.
  const isEarliest = (edge === 'since') === fitting.length > 0;
  const instant = Math[isEarliest ? 'min' : 'max'](...(fitting.length > 0 ? fitting : guesses));
  // Beyond four-digit years no zone matters, and the server reads none.
  return new Date(instant).toJSON()?.match(/^\d{4}-.*/)?.[0] ?? written;
}
