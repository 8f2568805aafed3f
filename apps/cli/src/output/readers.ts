import type { ImpactedReader } from '#contract';
import { counted } from './terminal.js';

/** Under Terragrunt, an object may use an output and hold no copy by which to tell. */
export function showDependants(count: number, via: ImpactedReader['via']): string {
  return `which has ${counted(count, via ? 'known dependant' : 'dependant')}`;
}

function showReader({ state, address, via, dependants }: ImpactedReader): string[] {
  if (!dependants) return [`${state} reads this state as ${address}. Its dependants are not known.`];
  return [
    `${state} reads this state as ${address}, ${showDependants(dependants.length, via)}`,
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
