import type { JsonValue } from '#core';
import { curesOf, type RunRecord } from '#recording';
import { expandPattern, valueAt, type PathPattern, type ResourceChange, type Unreadables } from '#terraform';

type ObjectName = Parameters<UnreadablesOf>[0];

/** What the `write_only` rules of a run say about its objects. */
export interface WriteOnlyRules {
  readonly paths: (object: ObjectName) => PathPattern[];
  readonly unreadables: UnreadablesOf;
}

export function writeOnlyRules(records: readonly RunRecord[]): WriteOnlyRules {
  const cures = curesOf(records.findLast((record) => record.type === 'RulesDeclared')?.rules ?? []);
  const rulesFor = (object: ObjectName): { path: PathPattern; placeholder?: string }[] =>
    cures(object).filter((cure) => cure.rule === 'write_only');
  return {
    paths: (object) => rulesFor(object).map(({ path }) => path),
    unreadables: (object) => ({
      placeholders: rulesFor(object).flatMap(({ placeholder }) => placeholder ?? []),
      kept: rulesFor(object)
        .flatMap(({ path, placeholder }) =>
          placeholder === undefined ? expandPattern(object.before, path) : [],
        )
        .map((path) => ({ name: String(path.at(-1)), value: valueAt(object.before, path) ?? null })),
    }),
  };
}

export type UnreadablesOf = (
  object: Pick<ResourceChange, 'type' | 'address'> & { readonly before?: JsonValue },
) => Unreadables;
