import { stringifyJson } from '#core';
import type { PlanCheck, PlannedViolation } from './checks.js';

const MAX_LINES = 20;
const MAX_CELL_LENGTH = 120;

function violationLine({ address, row, certain }: PlannedViolation): string {
  const cells = Object.entries(row)
    .filter(([name, value]) => name !== 'state' && value !== address)
    .map(([name, value]) => `${name}=${stringifyJson(value).slice(0, MAX_CELL_LENGTH)}`);
  const doubt = certain ? [] : ['(turns on a value that is unknown until apply)'];
  return [certain ? '!' : '?', ...(address === undefined ? [] : [address]), ...cells, ...doubt].join(' ');
}

function listed(lines: readonly string[], count: number): string[] {
  const shown = lines.slice(0, MAX_LINES);
  return [...shown, ...(count > shown.length ? [`and ${count - shown.length} more`] : [])].map(
    (line) => `  ${line}`,
  );
}

/** What there is to say of one check on a plan; nothing if it has no news. The text is not escaped for a terminal. */
export function planCheckLines(result: PlanCheck): string[] {
  const { check, blocking, problem, added, addedCount, unknown, unknownCount } = result;
  const name = `${blocking ? 'Blocking check' : 'Check'} ${check}`;
  if (problem !== undefined) return [`${name} cannot run: ${problem}`];
  const verb = added.some(({ certain }) => certain) ? 'adds' : 'may add';
  const unknownLines = unknown.map(({ address, paths }) => `? ${address}: ${paths.join(', ')}`);
  return [
    ...(addedCount > 0 ? [`${name}: this plan ${verb} violations:`] : []),
    ...listed(added.map(violationLine), addedCount),
    ...(unknownCount > 0
      ? [`${name} reads values that are unknown until apply, and judges them after it:`]
      : []),
    ...listed(unknownLines, unknownCount),
  ];
}
