import type { SqlQuery } from '#client';
import { linkTo } from '../../navigation/links.js';
import { boundIn, isZone, READERS_ZONE } from '../../ui/zones.js';

/** What the form and the URL hold. An empty field is an empty string. */
export interface Question {
  readonly sql: string;
  /** As the zone's clocks show it. A link may also hold an age, or a time with a zone of its own. */
  readonly at: string;
  readonly zone: string;
  readonly scope: string;
}

export function questionIn(query: URLSearchParams): Question {
  const text = (name: string): string => query.get(name) ?? '';
  const zone = isZone(text('zone')) ? text('zone') : READERS_ZONE;
  // The editor has only one kind of line break.
  return { sql: text('sql').replace(/\r\n?/g, '\n'), at: text('at'), zone, scope: text('scope') };
}

/** With its zone in the link, a time means the same to a colleague elsewhere. */
export function questionLink({ sql, at, zone, scope }: Question): string {
  return linkTo('query', { sql, at, zone: at && zone, scope });
}

/** A time includes the whole of its second, so that one read off another view finds the version shown there. */
export function queryOf({ sql, at, zone, scope }: Question): SqlQuery {
  return { sql, at: boundIn(zone, 'until', at) || undefined, scope: scope.trim() || undefined };
}
