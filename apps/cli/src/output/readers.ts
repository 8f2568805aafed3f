import type { ImpactedReader } from '#contract';
import { counted } from './terminal.js';

function showReader({ state, address, dependants }: ImpactedReader): string[] {
  if (!dependants) return [`${state} reads this state as ${address}. Its dependants are not known.`];
  return [
    `${state} reads this state as ${address}, which has ${counted(dependants.length, 'dependant')}`,
    ...dependants.map(
      ({ address, holds }) => `  ${address}${holds.length > 0 ? ` holds ${holds.join(', ')}` : ''}`,
    ),
  ];
}

/** The other states that a replacement may reach. */
export function showReaders(readers: readonly ImpactedReader[]): string[] {
  const outputs = [...new Set(readers.flatMap((reader) => reader.outputs))];
  return [
    ...readers.flatMap(showReader),
    outputs.length > 0
      ? `Outputs that may change: ${outputs.join(', ')}. State does not say what the others are computed from.`
      : 'No output shows a value of these objects, but a secret one may hold one, and state does not say what an output is computed from.',
  ];
}
