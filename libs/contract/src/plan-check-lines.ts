import { stringifyJson } from '#core';
import type { PlanCheck, PlannedViolation } from './checks.js';

const MAX_LINES = 20;
const MAX_CELL_LENGTH = 120;

function violationLine({ address, row, certain, exists }: PlannedViolation): string {
  const cells = Object.entries(row)
    .filter(([name, value]) => name !== 'state' && value !== address)
    .map(([name, value]) => `${name}=${stringifyJson(value).slice(0, MAX_CELL_LENGTH)}`);
  const [sign, ...why] = exists
    ? ['=', '(already there, as the refresh found)']
    : certain
      ? ['!']
      : ['?', '(turns on a value that is unknown until apply)'];
  return [sign, ...(address === undefined ? [] : [address]), ...cells, ...why].join(' ');
}

function listed(heading: string, lines: readonly string[], count: number): string[] {
  const shown = lines.slice(0, MAX_LINES);
  const more = count > shown.length ? [`and ${count - shown.length} more`] : [];
  return count === 0 ? [] : [heading, ...[...shown, ...more].map((line) => `  ${line}`)];
}

/** What there is to say of one check on a plan; nothing if it has no news. The text is not escaped for a terminal. */
export function planCheckLines(result: PlanCheck): string[] {
  const { check, blocking, problem, added, addedCount, unknown, unknownCount, hidden, hiddenCount } = result;
  const name = `${blocking ? 'Blocking check' : 'Check'} ${check}`;
  if (problem !== undefined) return [`${name} cannot run: ${problem}`];
  const own = added.filter(({ exists }) => !exists);
  const news =
    own.length === 0
      ? 'takes violations into state'
      : `${own.some(({ certain }) => certain) ? 'adds' : 'may add'} violations`;
  const places = (objects: PlanCheck['unknown']): string[] =>
    objects.map(({ address, paths }) => `? ${address}: ${paths.join(', ')}`);
  return [
    ...listed(`${name}: this plan ${news}:`, added.map(violationLine), addedCount),
    ...listed(
      `${name} reads values that are unknown until apply, and judges them after it:`,
      places(unknown),
      unknownCount,
    ),
    ...listed(`${name} reads values that are secret, and cannot judge them:`, places(hidden), hiddenCount),
  ];
}
