import type { DomainEvent, StreamFormat } from '#core';

export const KEYS_STREAM = 'keys';

export type MasterKeyRotated = DomainEvent<'MasterKeyRotated', { readonly rewrapped: number }>;

export const keysFormat: StreamFormat = { category: KEYS_STREAM, describe: ({ data }) => data };
