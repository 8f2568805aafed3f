import type { CallInDoubt, KeptRecovery, RecoveredObject, RecoveryConflict, RecoveryReport } from '#contract';
import { showJson } from './blocks.js';
import { showObject } from './changes.js';
import { doubtName, showIdentified } from './doubts.js';
import { counted, showTime } from './terminal.js';

const MAX_LISTED = 10;
const MAX_LISTED_TO_CHECK = 20;

const SIGNS = { added: '+', updated: '~', removed: '-' } as const;

function section<Item>(
  heading: string,
  items: readonly Item[],
  show: (item: Item) => string | string[],
  limit = MAX_LISTED_TO_CHECK,
): string[] {
  if (items.length === 0) return [];
  const rest = items.length > limit ? [`… and ${items.length - limit} more; --json lists them all.`] : [];
  return ['', heading, ...[...items.slice(0, limit).flatMap(show), ...rest].map((line) => `  ${line}`)];
}

/** Advice that several items share is given once, above them. */
function byAdvice<Item extends { readonly advice: string }>(
  label: string,
  items: readonly Item[],
  show: (item: Item) => string | string[],
): string[] {
  return [...new Set(items.map(({ advice }) => advice))].flatMap((shared) =>
    section(
      `${label} ${shared}`,
      items.filter(({ advice }) => advice === shared),
      show,
    ),
  );
}

function showRecovered(object: RecoveredObject): string {
  const remarks = [object.tainted && '(tainted)', object.movedFrom && `(moved from ${object.movedFrom})`];
  return [SIGNS[object.change], showObject(object), ...remarks].filter(Boolean).join(' ');
}

function showResults(heading: string, changes: readonly RecoveredObject[]): string[] {
  const counts = Object.keys(SIGNS).flatMap((kind) => {
    const { length } = changes.filter(({ change }) => change === kind);
    return length > 0 ? [`${length} ${kind}`] : [];
  });
  // What the next apply destroys must not be cut off the list.
  const isDoomed = ({ tainted, deposed }: RecoveredObject): number =>
    Number(tainted || deposed !== undefined);
  const ordered = changes.toSorted((a, b) => isDoomed(b) - isDoomed(a));
  return section(`${heading}: ${counts.join(', ')}.`, ordered, showRecovered, MAX_LISTED);
}

function showCall(call: CallInDoubt): string {
  return `? ${showIdentified(`${call.operation} ${doubtName(call)}`, { id: call.id, ...call.identifying })}`;
}

/** An older server cannot adopt, and has the import command only in its advice. */
const canBeAdopted = ({ importCommand }: CallInDoubt): boolean => importCommand !== undefined;

/** An older server picks no identifying values. */
function showConflict({
  address,
  unmerged,
  identifying,
}: Pick<RecoveryConflict, 'address' | 'unmerged'> & Partial<RecoveryConflict>): string[] {
  if (unmerged.length === 0) return [`! ${address}, which the run deleted`];
  return (
    identifying?.map((values) => `! ${showIdentified(address, values)}`) ?? [
      `! ${address}`,
      ...unmerged.flatMap((attributes) => showJson('The run left', attributes)),
    ]
  );
}

function showFindings({ changes, inDoubt, conflicts, notes }: RecoveryReport, results: string): string[] {
  return [
    ...showResults(results, changes),
    ...section(
      'In doubt: the next apply may create these twice. "tfledger doubts adopt" finds and imports them.',
      inDoubt.filter(canBeAdopted),
      (call) => [showCall(call), `    By hand: ${call.importCommand}`],
    ),
    ...byAdvice(
      'In doubt:',
      inDoubt.filter((call) => !canBeAdopted(call)),
      showCall,
    ),
    ...byAdvice('Conflicts:', conflicts, showConflict),
    ...byAdvice('Notes:', notes, ({ address }) => address),
  ];
}

export function showRecovery(report: RecoveryReport): string[] {
  const { run, state, status } = report;
  return [`Run ${run} on ${state}: ${status}.`, ...showFindings(report, 'Results that the state lacks'), ''];
}

export function showOutcome({ version, changes, unlocks, status }: RecoveryReport): string {
  const written =
    version === undefined
      ? 'The state needed no new version.'
      : `Wrote version ${version}, with ${counted(changes.length, 'change')}.`;
  return [status === 'dismissed' ? 'Dismissed the run.' : written, unlocks && 'Released the lock.']
    .filter(Boolean)
    .join(' ');
}

export function showKeptRecovery(kept: KeptRecovery): string[] {
  const { status, actor, time, reason } = kept;
  const isDismissal = status === 'dismissed';
  return [
    `${isDismissal ? 'Dismissal' : 'Recovery'} by ${actor} at ${showTime(time)}${reason ? `: ${reason}` : ''}`,
    showOutcome(kept),
    ...showFindings(kept, isDismissal ? 'Results given up' : 'Results written'),
    ...(kept.raisedDoubts?.length ? ['', '"tfledger doubts" lists the doubts that are still open.'] : []),
  ];
}
