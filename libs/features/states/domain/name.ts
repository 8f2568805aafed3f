import { LedgerError } from '#core';

function flawOf(name: string, maxLength: number): string | undefined {
  if (name.length > maxLength) return `is longer than ${maxLength} characters (TFLEDGER_MAX_NAME_LENGTH)`;
  if (/[\p{C}*?\\]/u.test(name)) return 'holds a control character, *, ? or a backslash';
  for (const part of name.split('/')) {
    if (part === '') return 'is empty, or has a leading, trailing or doubled slash';
    if (part === '.' || part === '..') return `has "${part}" as a part`;
    if (part !== part.trim()) return 'has a part that begins or ends with a space';
  }
  return undefined;
}

/** The canonical form of a state's name. */
export function parseStateName(text: string, maxLength: number): string {
  const name = text.normalize('NFC');
  const flaw = flawOf(name, maxLength);
  if (flaw === undefined) return name;
  throw new LedgerError('invalid', 'bad_state_name', `The state name ${flaw}.`, {
    remedy: 'Use a name such as prod/network.',
  });
}
