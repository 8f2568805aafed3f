import { LedgerError } from '#core';

const MAX_QUOTED_LENGTH = 120;

export function quoted(text: string): string {
  return `'${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text}'`;
}

export function ruleError(place: string, message: string, remedy?: string): LedgerError {
  return new LedgerError('invalid', 'bad_rules', `${place}: ${message}`, { remedy });
}
