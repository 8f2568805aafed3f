import type { Doubt, DoubtCause } from '#contract';
import type { JsonValue } from '#core';
import { showTime, showValue } from './terminal.js';

const CAUSES: Readonly<Record<DoubtCause, string>> = {
  unanswered: 'was never answered',
  unattributed: 'was answered for no known address',
  untapped: 'succeeded without being recorded',
  unsaved: 'was answered, and its result left out of the state',
};

export function doubtName(doubt: { address?: string | null; resourceType?: string }): string {
  return doubt.address ?? `${doubt.resourceType ?? 'an object'} (address unknown)`;
}

/** The name, and the values that tell the object apart, on one line. */
export function showIdentified(
  name: string,
  values: Readonly<Record<string, JsonValue | undefined>>,
): string {
  const shown = Object.entries(values).filter(([, value]) => value !== undefined);
  if (shown.length === 0) return name;
  return `${name}: ${shown.map(([path, value]) => `${path} = ${showValue(value)}`).join(', ')}`;
}

export function showDoubt(doubt: Doubt): string[] {
  const { id, operation, run, cause, startedAt, repeated, identifying, objectId, importCommand } = doubt;
  const call = operation === 'invoke' ? 'action' : 'create';
  return [
    `? ${showIdentified(doubtName(doubt), { id: objectId, ...identifying })}`,
    `    Doubt ${id}: the ${call} of run ${run.slice(0, 8)} at ${showTime(startedAt)} ${CAUSES[cause]}.`,
    ...(repeated
      ? [`    A duplicate may exist: ${repeated.actor} went on without it at ${showTime(repeated.time)}.`]
      : []),
    ...(importCommand === undefined ? [] : [`    If it exists and the state lacks it: ${importCommand}`]),
  ];
}

export function showDoubts(doubts: readonly Doubt[]): string[] {
  return [
    ...doubts.flatMap(showDoubt),
    '',
    doubts.some(({ importCommand }) => importCommand !== undefined)
      ? 'The state is encrypted, so only the engine can import into it.'
      : 'Find and import the objects with: tfledger doubts adopt',
    'Close a doubt that you have looked into with: tfledger doubts dismiss ADDRESS --reason TEXT',
  ];
}
