import type { Block } from '../plugin/schema.js';
import { childType, Typed, type PluginValue, type ValueType } from '../plugin/value.js';
import type { FieldPath } from './field-path.js';
import type { ValuePath, ValueStep } from './value-path.js';
import { childAt } from './walk.js';

export function fieldPathOf(path: ValuePath): FieldPath {
  return path.map((step) => (typeof step === 'string' ? step : step.key));
}

/** The stored form of a path in `root`. It tells attributes from map keys, and ends at a set. */
export function valuePathOf(block: Block, root: PluginValue, path: FieldPath): ValuePath {
  const steps: ValueStep[] = [];
  let [value, type]: [PluginValue | undefined, ValueType | undefined] = [root, block.type];
  for (const step of path) {
    if (value instanceof Typed) type = value.type;
    if (type === undefined || type[0] === 'set') break;
    steps.push(type[0] === 'object' ? String(step) : { key: step });
    [value, type] = [childAt(value, step), childType(type, step)];
  }
  return steps;
}
