import type { UnreadStates } from '#contract';
import { reaches, type Principal } from '#core';
import { withConsumers } from '#redaction';
import { damagedStates, isState, unreadyStates, type Moment } from '#store';

const MAX_NAMED_STATES = 20;

/** What an answer cannot rest on. It does not depend on what is asked, so it confirms no guess at a value. */
export function unreadAt(
  moment: Moment,
  caller: Principal,
  { glanced, opensOthers }: { readonly glanced: boolean; readonly opensOthers: boolean },
): Set<string> {
  const { tables, setAside } = moment;
  const notWhole = [...setAside.map(({ name }) => name), ...(glanced ? unreadyStates(moment) : [])];
  const unread = opensOthers ? withConsumers(tables, [...notWhole, ...damagedStates(tables)]) : notWhole;
  return new Set([...unread].filter((name) => isState(name) && reaches(caller, name)));
}

/** Adds the field `unread` to an answer that needs it. A stream names them itself. */
export function namingUnread(result: unknown, unread: ReadonlySet<string>): unknown {
  if (unread.size === 0 || Symbol.asyncIterator in Object(result)) return result;
  const named: UnreadStates = { count: unread.size, states: [...unread].sort().slice(0, MAX_NAMED_STATES) };
  return { ...(result as object), unread: named };
}
