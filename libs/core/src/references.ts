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

export type PayloadRef = PackedRef | InlineRef;

/** The manifest of a document that shares its unchanged bytes with an earlier one. */
export type DocumentRef = PackedRef;
