import type { PartialRefresh } from '../../recording/src/partial-refresh.js';

const UNCOMPARED =
  ' No recorded apply has the earlier configuration, so an edit that seems to change nothing, as to a provider block, was not checked.';

/** `toLocaleString` would first load the locale's data, at the end of every quick plan. */
const number = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');
const toSecond = (time: string): string => `${time.slice(0, 19)}Z`;

function whenSeen({ unread, neverSeen, oldestSeen, newestSeen = oldestSeen }: PartialRefresh): string {
  if (oldestSeen === undefined || newestSeen === undefined)
    return `The ledger does not know when ${unread === 1 ? 'it was' : 'they were'} last seen.`;
  const [from, to] = [toSecond(oldestSeen), toSecond(newestSeen)];
  const seen =
    neverSeen === 0
      ? 'Last seen'
      : `When ${number(neverSeen)} of them were last seen is not known; the rest were`;
  return `${seen} ${from === to ? `at ${from}` : `between ${from} and ${to}`}.`;
}

/** What a plan does not know, as the terminal, the comment and the page all say it. */
export function partialRefreshInWords(partial: PartialRefresh): string {
  const { by, objects, unread, editedSince } = partial;
  const [plan, verb] = [by === 'quick' ? 'quick plan' : 'minimal refresh', unread === 1 ? 'it' : 'them'];
  const skipped = `This ${plan} did not read ${number(unread)} of ${number(objects)} object${objects === 1 ? '' : 's'}`;
  return `${skipped}, and shows no outside change to ${verb}. ${whenSeen(partial)}${by === 'quick' && !editedSince ? UNCOMPARED : ''}`;
}
