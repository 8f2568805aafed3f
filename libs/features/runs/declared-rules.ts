import type { JsonValue } from '#core';
import { fieldRulesOf, type RunRecord } from '#recording';
import {
  expandPattern,
  valueAt,
  type PathPattern,
  type ResourceChange,
  type WriteOnlyValues,
} from '#terraform';

type ObjectName = Parameters<WriteOnlyValuesOf>[0];

/** What the `write_only` rules of a run say about its objects. */
export interface WriteOnlyRules {
  readonly paths: (object: ObjectName) => PathPattern[];
  readonly values: WriteOnlyValuesOf;
}

export function writeOnlyRules(records: readonly RunRecord[]): WriteOnlyRules {
  const fieldRules = fieldRulesOf(records.findLast((record) => record.type === 'RulesDeclared')?.rules ?? []);
  const rulesFor = (object: ObjectName): { path: PathPattern; placeholder?: string }[] =>
    fieldRules(object).filter((entry) => entry.rule === 'write_only');
  return {
    paths: (object) => rulesFor(object).map(({ path }) => path),
    values: (object) => ({
      placeholders: rulesFor(object).flatMap(({ placeholder }) => placeholder ?? []),
      kept: rulesFor(object)
        .flatMap(({ path, placeholder }) =>
          placeholder === undefined ? expandPattern(object.before, path) : [],
        )
        .map((path) => ({ name: String(path.at(-1)), value: valueAt(object.before, path) ?? null })),
    }),
  };
}

export type WriteOnlyValuesOf = (
  object: Pick<ResourceChange, 'type' | 'address'> & { readonly before?: JsonValue },
) => WriteOnlyValues;
