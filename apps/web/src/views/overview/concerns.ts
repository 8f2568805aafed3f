import { OVERDUE_SECRET_DAYS, RECENT_REFUSAL_DAYS, type StateOverview } from '#client';
import { linkTo, runLink } from '../../navigation/links.js';
import type { Tone } from '../../ui/badge.js';
import { counted } from '../../ui/format.js';

export interface Concern {
  readonly state: string;
  readonly tone: Tone;
  readonly label: string;
  readonly text: string;
  readonly href: string;
}

type Check = (state: StateOverview) => Omit<Concern, 'state'> | false | undefined;

function finding(
  count: 'doubts' | 'refusedWrites' | 'drifted' | 'overdueSecrets' | 'tainted' | 'orphans',
  tone: Tone,
  label: string,
  text: (count: number) => string,
): Check {
  return (state) =>
    state[count] > 0 && {
      tone,
      label,
      text: text(state[count]),
      href: linkTo('findings', { state: state.name }),
    };
}

/** The most urgent first. */
const CHECKS: readonly Check[] = [
  ({ name, setAside }) =>
    setAside && {
      tone: 'bad',
      label: 'set aside',
      text: 'This server could not read its history, so nothing else is known of it',
      href: linkTo('history', { state: name }),
    },
  ({ name, stoppedRun }) =>
    stoppedRun && {
      tone: 'bad',
      label: 'needs recovery',
      text: `A run by ${stoppedRun.applier ?? stoppedRun.actor} stopped part-way, and blocks the next apply`,
      href: runLink(name, stoppedRun.id),
    },
  finding(
    'doubts',
    'bad',
    'in doubt',
    (count) => `${counted(count, 'call')} that may have left an object outside the state`,
  ),
  finding(
    'refusedWrites',
    'bad',
    'refused',
    (count) => `${counted(count, 'write')} refused in the last ${RECENT_REFUSAL_DAYS} days, and kept`,
  ),
  ({ name, unapprovedWrites }) =>
    unapprovedWrites > 0 && {
      tone: 'bad',
      label: 'unapproved',
      text: `${counted(unapprovedWrites, 'version')} with no approval in the last ${RECENT_REFUSAL_DAYS} days`,
      href: linkTo('history', { state: name }),
    },
  ({ name, lastRun, lastApply }) => {
    const failed = [lastApply, lastRun].find((run) => run?.status === 'failed' && !run.needsRecovery);
    return (
      failed && {
        tone: 'bad',
        label: 'failed',
        text: `The last ${failed.command}, by ${failed.applier ?? failed.actor}, failed`,
        href: runLink(name, failed.id),
      }
    );
  },
  finding('drifted', 'bad', 'drift', (count) => `${counted(count, 'object')} changed outside the engine`),
  finding(
    'overdueSecrets',
    'warn',
    'overdue',
    (count) => `${counted(count, 'secret')} older than ${OVERDUE_SECRET_DAYS} days`,
  ),
  finding(
    'tainted',
    'warn',
    'tainted',
    (count) => `${counted(count, 'object')} that the next apply replaces`,
  ),
  finding(
    'orphans',
    'accent',
    'orphans',
    (count) => `${counted(count, 'object')} that the configuration no longer has`,
  ),
  ({ name, lock, stoppedRun }) =>
    lock &&
    !stoppedRun?.holdsLock && {
      tone: 'plain',
      label: 'locked',
      text: `Held by ${lock.actor} (${lock.operation})`,
      href: linkTo('history', { state: name }),
    },
];

/** A list for each kind that occurs, the most urgent kind first. */
export function concernsOf(states: readonly StateOverview[]): Concern[][] {
  return CHECKS.map((check) =>
    states.flatMap((state) => {
      const concern = check(state);
      return concern ? [{ ...concern, state: state.name }] : [];
    }),
  ).filter((kind) => kind.length > 0);
}

/** Higher for a state whose worst concern is more urgent, and 0 for one with none. */
export function urgencyOf(state: StateOverview): number {
  return CHECKS.toReversed().findLastIndex((check) => check(state)) + 1;
}
