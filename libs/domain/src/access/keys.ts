import type { DomainEvent } from '#core';

export const KEYS_STREAM = 'keys';

export type MasterKeyRotated = DomainEvent<'MasterKeyRotated', { readonly rewrapped: number }>;
