import { isEditedUnseen, lastSeen, type ObjectPast } from './last-seen.js';

const day = (number: number) => `2026-03-0${number}T00:00:00.000Z`;
const MADE = { time: day(2), by: 'apply' } as const;
const past = (rest: Partial<ObjectPast>): ObjectPast => ({
  first: MADE,
  latest: MADE,
  action: 'created',
  checks: {},
  ...rest,
});

it.each<[string, Partial<ObjectPast>, string | undefined]>([
  ['its creation', {}, day(2)],
  ['a later check of the whole state', { checks: { whole: day(4), address: day(3) } }, day(4)],
  ['an apply that changed it', { latest: { time: day(3), by: 'apply' }, action: 'updated' }, day(3)],
  [
    'not an apply that did not refresh',
    { latest: { time: day(3), by: 'unrefreshed' }, action: 'updated' },
    day(2),
  ],
  [
    'not a check of the address before it moved there',
    { latest: { time: day(4), by: 'apply' }, action: 'moved', checks: { address: day(3) } },
    day(2),
  ],
  [
    'not its import, nor a check from before that',
    { first: { time: day(2), by: 'other' }, checks: { whole: day(1) } },
    undefined,
  ],
])('an object was last seen by %s', (_what, rest, expected) => {
  expect(lastSeen(past(rest))).toBe(expected);
});

it('suspects an object that a rollback put back, until it is checked', () => {
  const latest = { time: day(3), by: 'rollback' } as const;
  const suspected = [day(2), day(4)].map((address) => isEditedUnseen(past({ latest, checks: { address } })));
  expect(suspected).toEqual([true, false]);
});
