import { groupBy } from '#core';
import { table } from '../output/table.js';
import { counted } from '../output/terminal.js';
import type { LeftOut, Outcome } from './outcome.js';

const ANEW =
  'mirror the state anew: "tfledger delete", "tfledger purge" (which erases its recorded runs too), then "tfledger mirror"';

const ADVICE: Readonly<Record<string, string>> = {
  older:
    'Versions are never inserted into a history. One that a recorded apply saved on its way is no loss; the rest stay only in the backend.',
  before_first: `Versions are never inserted into a history. To have those from before the first recorded run, ${ANEW}.`,
  version_archived: `Later runs do not go back for a version. To have archived ones, restore them and ${ANEW}.`,
  source_denied: `Later runs do not go back for a version. To have refused ones, get access and ${ANEW}.`,
};

function showWork({ status, added, known, pending = 0, deleted }: Outcome): string {
  if (status === 'migrated') return 'migrated, so skipped';
  const parts = [
    pending > 0 && `${counted(pending, 'version')} to read`,
    added > 0 && `${counted(added, 'version')} added`,
    known > 0 && `${known} already there`,
    status === 'current' && added + known === 0 && 'up to date',
    deleted && 'deleted',
    status !== 'current' && status !== 'pending' && status,
  ];
  return parts.filter(Boolean).join(', ');
}

export function showLeftOut(state: string, leftOut: readonly LeftOut[]): string[] {
  return [...groupBy(leftOut, ({ code }) => code).values()].map(
    (alike) => `${state}: ${counted(alike.length, 'version')} left out. ${alike[0]?.reason}`,
  );
}

export function adviceOn(leftOut: readonly LeftOut[]): string[] {
  return [...new Set(leftOut.flatMap(({ code }) => ADVICE[code] ?? []))];
}

function showTrouble({
  location,
  state = location,
  status,
  reason,
  remedy,
  leftOut,
  warnings,
}: Outcome): string[] {
  const verb = { skipped: 'Skipped', missing: 'Missing' }[status as string] ?? 'Failed';
  return [
    ...(reason === undefined ? [] : [`${verb} ${location}: ${[reason, remedy].filter(Boolean).join(' ')}`]),
    ...showLeftOut(state, leftOut),
    ...warnings.map((warning) => `Warning: ${state}: ${warning}`),
  ];
}

export const isState = ({ state, status }: Outcome): boolean => state !== undefined && status !== 'skipped';

export function showHeadline(outcome: Outcome): string {
  return `${outcome.state}: ${showWork(outcome)}`;
}

/** For a follower, which tells of each as it comes. */
export function showOutcome(outcome: Outcome): string[] {
  return [
    ...(isState(outcome) ? [showHeadline(outcome)] : []),
    ...showTrouble(outcome),
    ...adviceOn(outcome.leftOut),
  ];
}

export function showOutcomes(outcomes: readonly Outcome[], isDryRun: boolean): string[] {
  const states = outcomes.filter(isState);
  const count = (field: 'added' | 'pending'): string =>
    counted(
      states.reduce((sum, outcome) => sum + (outcome[field] ?? 0), 0),
      'version',
    );
  const others = (['skipped', 'failed'] as const).flatMap((wanted) => {
    const { length } = outcomes.filter(({ status }) => status === wanted);
    return length > 0 ? `; ${length} ${wanted}` : [];
  });
  const total = `${counted(states.length, 'state')}, ${isDryRun ? `${count('pending')} to read` : `${count('added')} added`}`;
  return [
    ...table(states, 'No state.', {
      STATE: ({ state }) => state,
      LOCATION: ({ location }) => location,
      RESULT: showWork,
    }),
    '',
    ...outcomes.flatMap(showTrouble),
    ...adviceOn(outcomes.flatMap(({ leftOut }) => leftOut)),
    `${total}${others.join('')}.${isDryRun ? ' Nothing was changed.' : ''}`,
  ];
}
