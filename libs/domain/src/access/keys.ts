import type { DomainEvent } from '../events.js';

export const KEYS_STREAM = 'keys';

export type MasterKeyRotated = DomainEvent<'MasterKeyRotated', { readonly rewrapped: number }>;
