import type { UnreadStates, UnreadTables } from '#contract';
import { remark } from './terminal.js';

let hasWarned = false;

/** Every page of a list names them, so it says so once. */
export function warnOfUnread({ count, states, reasons }: UnreadStates & Partial<UnreadTables>): void {
  if (hasWarned) return;
  hasWarned = true;
  const more = count > states.length ? ` and ${count - states.length} more` : '';
  remark(
    `Warning: this answer may lack what is in ${states.join(', ')}${more}.`,
    ...(reasons?.map((reason, at) => `  ${states[at]}: ${reason}`) ?? [
      'Such a state is set aside, damaged or still being read, or inherits secrets from one that is. See: tfledger states',
    ]),
  );
}

export function lacksStates(): boolean {
  return hasWarned;
}
