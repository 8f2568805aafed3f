import type { Aggregate, DomainEvent, StreamFormat } from '#core';

/** Keeps an event within one append. No schema has a path so long that it would not fit alone. */
const MAX_EVENT_LENGTH = 64 * 1024;

export interface SensitivePath {
  readonly type: string;
  readonly path: string;
}

export type SensitiveAttributesLearned = DomainEvent<
  'SensitiveAttributesLearned',
  { readonly attributes: readonly SensitivePath[] }
>;

const keyOf = ({ type, path }: SensitivePath): string => `${type} ${path}`;

export const schemasAggregate: Aggregate<ReadonlySet<string>, SensitiveAttributesLearned> = {
  initial: new Set(),
  evolve: (known, { data }) => new Set([...known, ...data.attributes.map(keyOf)]),
  loading: 'fold',
};

export function unshared(known: ReadonlySet<string>, paths: readonly SensitivePath[]): SensitivePath[] {
  return paths.filter((one) => !known.has(keyOf(one)) && JSON.stringify(one).length <= MAX_EVENT_LENGTH);
}

export function decideSharing(
  known: ReadonlySet<string>,
  paths: readonly SensitivePath[],
): SensitiveAttributesLearned[] {
  let room = MAX_EVENT_LENGTH;
  const attributes = unshared(known, paths).filter((one) => (room -= JSON.stringify(one).length) >= 0);
  return attributes.length === 0 ? [] : [{ type: 'SensitiveAttributesLearned', data: { attributes } }];
}

export const schemasFormat: StreamFormat = {
  category: 'schemas',
  describe: ({ data }: SensitiveAttributesLearned) => ({ count: data.attributes.length }),
};
