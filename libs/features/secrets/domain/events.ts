import { categoryOf, type DomainEvent, type Recorded, type StreamFormat } from '#core';
import { describeList, type Derived, type DerivedList } from '#features/states';

/** One secret in an event's list. */
export interface SecretItem {
  readonly address: string;
  readonly path: string;
  /** A keyed fingerprint of what was written. */
  readonly print?: string;
  /** The value's hash in the search index, by which its other uses are found. */
  readonly hash?: number;
  readonly writeOnly?: boolean;
  /** The whole object was removed, and another may have moved to its address. */
  readonly removed?: boolean;
  /** The version that wrote it, when it came to be known as a secret only later. */
  readonly writtenIn?: number;
}

export type SecretEventType = 'SecretWritten' | 'SecretUnreadable' | 'SecretCleared';

export type SecretStreamEvent = DomainEvent<SecretEventType, DerivedList>;

/** In the order of one append. */
export const SECRET_EVENT_TYPES: readonly SecretEventType[] = [
  'SecretWritten',
  'SecretUnreadable',
  'SecretCleared',
];

/** A plan that changed no secret, noted so that no other server goes through it again. */
export type SecretsChecked = DomainEvent<'SecretsChecked', Derived>;

export function isSecretEvent(
  event: Recorded,
): event is Recorded<SecretStreamEvent> & { readonly state: string } {
  return categoryOf(event.stream) === 'secret' && event.type !== 'SecretsChecked';
}

export const secretFormat: StreamFormat = {
  category: 'secret',
  packs: ({ type }) => type === 'SecretsChecked',
  describe: ({ type, data }: SecretStreamEvent | SecretsChecked) =>
    type === 'SecretsChecked' ? {} : describeList(data),
};
