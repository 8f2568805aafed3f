import { getOrAdd } from '#core';
import type { FieldPath } from '#terraform';
import shipped from './sensitive-attributes.json' with { type: 'json' };

const SHIPPED: ReadonlyMap<string, readonly string[]> = new Map(Object.entries(shipped.types));

/** Whether the list that scripts/write-sensitive-attributes.js makes has this path. */
export function isShipped(type: string, path: string): boolean {
  return SHIPPED.get(type)?.includes(path) ?? false;
}

/**
 * The attributes that providers' schemas call sensitive, which states from before Terraform 1.8 do not mark.
 * A path is names joined by dots. The items of a map are `*`; those of a list or set have no step.
 */
export class SensitiveAttributes {
  private readonly byType = new Map<string, readonly (readonly string[])[]>();

  constructor(private readonly learned: (type: string) => readonly string[] = () => []) {}

  has(type: string, path: FieldPath): boolean {
    const patterns = this.patternsOf(type);
    if (patterns.length === 0) return false;
    const names = path.filter((step) => typeof step === 'string');
    return patterns.some(
      (steps) =>
        steps.length === names.length && steps.every((step, at) => step === '*' || step === names[at]),
    );
  }

  private patternsOf(type: string): readonly (readonly string[])[] {
    return getOrAdd(this.byType, type, () =>
      [...(SHIPPED.get(type) ?? []), ...this.learned(type)].map((path) => path.split('.')),
    );
  }
}
