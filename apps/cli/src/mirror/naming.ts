import type { LedgerClient } from '#client';
import { hasCode, LedgerError } from '#core';

const MAX_LOCATION_LENGTH = 2048;
const ANOTHER_NAME = 'Mirror it alone under another prefix: tfledger mirror LOCATION --into PREFIX/';

/** The codes with which a name is refused. */
export const NAME_REFUSALS = [
  'bad_location',
  'bad_state_name',
  'other_location',
  'state_hosted',
  'other_name',
  'out_of_scope',
  'untrusted_name',
];

/** The server takes no such location, even to look it up. */
export function requireNameable(location: string): void {
  if (/\p{Cc}/u.test(location) || location.length > MAX_LOCATION_LENGTH)
    throw new LedgerError(
      'invalid',
      'bad_location',
      'Its key or path holds a control character, or is too long.',
    );
}

/** Gives out names as `mirrors.open` would, and binds none. */
export class NamePreview {
  private readonly taken = new Map<string, string>();

  /** Without a ledger, only the source's own names can collide. */
  constructor(private readonly client: LedgerClient | undefined) {}

  async take(name: string, location: string): Promise<void> {
    const state = await this.client?.states.get(name).catch((error: unknown) => {
      if (!hasCode(error, 'unknown_state')) throw error;
    });
    const other = this.taken.get(name) ?? (state?.mirror ?? state?.migratedFrom)?.location ?? location;
    if (other !== location) {
      const message = `${name} has the history of ${other}, which is not ${location}.`;
      throw new LedgerError('conflict', 'other_location', message, { remedy: ANOTHER_NAME });
    }
    if (state && (state.version > 0 || state.lock)) {
      const message = `${name} is kept in tfledger, and not at ${location}.`;
      throw new LedgerError('conflict', 'state_hosted', message, { remedy: ANOTHER_NAME });
    }
    this.taken.set(name, location);
  }
}

export function remedyForName(error: LedgerError, location: string): string | undefined {
  if (hasCode(error, 'other_location', 'state_hosted') && location.startsWith('s3://')) return ANOTHER_NAME;
  if (hasCode(error, 'other_location', 'state_hosted', 'bad_state_name'))
    return 'Give it a name of your own, by running "tfledger plan --state NAME" in its directory.';
  return error.remedy;
}
