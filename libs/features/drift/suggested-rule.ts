import { REDACTED } from '#contract';
import { ANY_KEY, isPlainPlaceholder, printFieldPath, valueAt, type FieldPath } from '#terraform';
import type { Observation } from './domain/events.js';
import { judgeDrift } from './domain/judge.js';

const HIDDEN_KEY_NOTE = `# Replace ${REDACTED} with the key, which is part of a sensitive value.`;

/**
 * The rule that would stop a recurring diff. It names paths and a placeholder, never a value.
 * `shown` hides the keys that are secret.
 */
export function suggestRule(drift: Observation, shown: (path: FieldPath) => FieldPath): string | undefined {
  const patternOf = (path: FieldPath): string =>
    JSON.stringify(printFieldPath(shown(path).map((step) => (typeof step === 'number' ? ANY_KEY : step))));
  const set = judgeDrift(drift).filter(({ path: [name] }) =>
    drift.recurring?.some((attribute) => attribute === name),
  );
  if (set.length === 0) return undefined;

  const writeOnly = set
    .filter(({ kind }) => kind === 'placeholder')
    .map(({ path }) => {
      const found = valueAt(drift.after, path);
      return `{ path: ${patternOf(path)}${isPlainPlaceholder(found) ? `, placeholder: ${JSON.stringify(found)}` : ''} }`;
    });
  const unordered = set.filter(({ kind }) => kind === 'order-only').map(({ path }) => patternOf(path));
  const ignored = set.filter(({ kind }) => kind === 'changed').map(({ path: [name] }) => name);
  const list = (name: string, items: unknown[]): string[] =>
    items.length > 0 ? [`${name}[${[...new Set(items)].join(', ')}]`] : [];

  const rules = [...list('    write_only: ', writeOnly), ...list('    unordered: ', unordered)];
  // No rule of ours hides a real change or respells a value, so those are left to the engine's own means.
  const lifecycle = list(
    '  ignore_changes = ',
    rules.length > 0 ? ignored : set.map(({ path: [name] }) => name),
  );
  return [
    ...(rules.length > 0 ? ['# tfledger.yaml', 'resources:', `  - type: ${drift.type}`, ...rules] : []),
    ...(rules.some((rule) => rule.includes(REDACTED)) ? [HIDDEN_KEY_NOTE] : []),
    ...(lifecycle.length > 0
      ? ['# Write the value as the API returns it or, in the resource:', 'lifecycle {', ...lifecycle, '}']
      : []),
  ].join('\n');
}
