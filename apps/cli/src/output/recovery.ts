import type { CallInDoubt, RecoveredObject, RecoveryReport } from '#api';
import { showObject } from './changes.js';
import { indented, showJson } from './blocks.js';

const SIGNS = { added: '+', updated: '~', removed: '-' } as const;

function showRecovered(object: RecoveredObject): string {
  const remarks = [object.tainted && '(tainted)', object.movedFrom && `(moved from ${object.movedFrom})`];
  return [`  ${SIGNS[object.change]}`, showObject(object), ...remarks].filter(Boolean).join(' ');
}

function showDoubt({ operation, address, resourceType, sent, advice }: CallInDoubt): string[] {
  return [
    `  ? ${operation} ${address ?? resourceType ?? ''}`,
    ...showJson('Sent', sent),
    ...indented(advice),
  ];
}

export function showRecovery({
  run,
  state,
  status,
  changes,
  inDoubt,
  conflicts,
  notes,
}: RecoveryReport): string[] {
  const sections = {
    'Results that the state lacks:': changes.map(showRecovered),
    'In doubt:': inDoubt.flatMap(showDoubt),
    'Conflicts:': conflicts.flatMap(({ address, unmerged, advice }) => [
      `  ! ${address}`,
      ...unmerged.flatMap((attributes) => showJson('The run left', attributes)),
      ...indented(advice),
    ]),
    'Notes:': notes.flatMap(({ address, advice }) => [`  ${address}`, ...indented(advice)]),
  };
  return [
    `Run ${run} on ${state}: ${status}.`,
    ...Object.entries(sections).flatMap(([heading, lines]) =>
      lines.length > 0 ? ['', heading, ...lines] : [],
    ),
    '',
  ];
}
