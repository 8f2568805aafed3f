import type { FieldChange, RunChange, RunOutputChange } from '#contract';
import { isJsonObject } from '#core';
import { showChange, showObject } from './changes.js';
import { showWhy } from './runs.js';
import { showValue } from './terminal.js';

const SIGNS: Readonly<Record<string, string>> = {
  create: '+',
  delete: '-',
  forget: '-',
  replace: '-/+',
  read: '<=',
};

/** Enough to tell which rule or block it is. */
const MAX_BESIDE = 8;

type Differences = Pick<RunChange, 'fields' | 'unknown' | 'unknownBefore'>;

/** Of a new object they are many, and all that is said of them is their names. */
function showUnknown({ unknown, unknownBefore = [] }: Differences): string[] {
  const fresh = unknown.filter((path) => !unknownBefore.some((old) => old.path === path));
  return [
    ...unknownBefore.map(({ path, before }) => `~ ${path}: ${showValue(before)} -> (known after apply)`),
    ...(fresh.length > 0 ? [`? known after apply: ${fresh.join(', ')}`] : []),
  ];
}

/** A changed CIDR says little without its rule's port. */
function showFields({ fields, context = [], replacePaths }: RunChange): string[] {
  const forces = ({ path }: FieldChange): boolean =>
    replacePaths.some(
      (forced) => path === forced || path.startsWith(`${forced}.`) || path.startsWith(`${forced}[`),
    );
  return fields.flatMap((field, index) => {
    const line = showChange(field) + (forces(field) ? '  # forces replacement' : '');
    const block = context.find(({ path, fields: inside }) => path !== '' && inside.at(-1) === index);
    const beside = isJsonObject(block?.values) ? Object.entries(block.values).slice(0, MAX_BESIDE) : [];
    const values = beside.map(([name, value]) => `${name} = ${showValue(value)}`).join(', ');
    return values
      ? [line, `  # also in ${block?.former ? 'what was ' : ''}${block?.path}: ${values}`]
      : [line];
  });
}

export function showChangeHeading(change: RunChange): string {
  const { action, createBeforeDestroy, movedFrom } = change;
  const sign = action === 'replace' && createBeforeDestroy ? '+/-' : (SIGNS[action] ?? '~');
  const why = showWhy(change);
  const verb = action !== 'no-op' ? action : movedFrom ? 'move' : 'import';
  return `${sign} ${showObject(change)}: ${verb}${why && ` (${why})`}`;
}

/** Each line begins with its sign. */
export function showChangeValues(change: RunChange): string[] {
  const { provisioners = [] } = change;
  return [
    ...showFields(change),
    ...showUnknown(change),
    ...(provisioners.length > 0
      ? [`! has provisioners, which no plan shows: ${provisioners.join(', ')}`]
      : []),
  ];
}

export function showOutputHeading({ name, action }: RunOutputChange): string {
  return `${SIGNS[action] ?? '~'} output.${name}: ${action}`;
}

export function showOutputValues(output: RunOutputChange): string[] {
  return [...output.fields.map(showChange), ...showUnknown(output)];
}
