import type { UnreadStates, UnreadTables } from '#contract';
import { remark } from './terminal.js';

const named = new Set<string>();

/** Most are named by every page of a list, and some by one page alone. It names each once. */
export function warnOfUnread({ count, states, reasons }: UnreadStates & Partial<UnreadTables>): void {
  const fresh = states.filter((state) => !named.has(state));
  if (fresh.length === 0) return;
  for (const state of fresh) named.add(state);
  const more = count > states.length ? ` and ${count - states.length} more` : '';
  remark(
    `Warning: this answer may lack what is in ${fresh.join(', ')}${more}.`,
    ...(reasons?.map((reason, at) => `  ${states[at]}: ${reason}`) ?? [
      'Such a state is set aside, damaged, opaque or still being read, or inherits secrets from one that is. See: tfledger states',
    ]),
  );
}

export function lacksStates(): boolean {
  return named.size > 0;
}
