/** Names one generation of one state's keys. Destroying them erases everything that refers to it. */
export type KeyId = string;

/** Encrypted bytes in packs, which are numbered by their revision in the key's payload stream. */
export interface PackedRef {
  readonly key: KeyId;
  readonly packs: readonly number[];
}

/** Encrypted bytes that are small enough to travel in the event, as base64. */
export interface InlineRef {
  readonly key: KeyId;
  readonly inline: string;
}

/** Bytes that are put together from parts, which other payloads under the key may have too. */
export interface SharedRef {
  readonly key: KeyId;
  /** The packs that say which parts. */
  readonly recipe: readonly number[];
}

export type PayloadRef = (PackedRef | InlineRef | SharedRef) & {
  /** Keyed, and equal for payloads that mean the same, so that one which is known need not be read. */
  readonly fingerprint?: string;
};

/** The manifest of a document that shares its unchanged bytes with an earlier one. */
export type DocumentRef = PackedRef;
