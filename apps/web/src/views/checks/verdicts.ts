import type { CheckStatus } from '#client';
import type { Tone } from '../../ui/badge.js';
import { counted } from '../../ui/format.js';

type Counts = Pick<CheckStatus, 'states' | 'violations' | 'hidden' | 'pending' | 'problemCount'>;

/** A check passes only if it has run on the newest version of every state that it applies to. */
export function verdictsOf(
  { states, violations, hidden, pending, problemCount }: Counts,
  lacksStates: boolean,
): (readonly [Tone, string])[] {
  const verdicts: (readonly [Tone, string])[] = [];
  if (violations > 0) verdicts.push(['bad', counted(violations, 'violation')]);
  if (problemCount > 0) verdicts.push(['bad', `could not run on ${counted(problemCount, 'state')}`]);
  if (hidden > 0) verdicts.push(['warn', `cannot judge ${counted(hidden, 'object')} with secret values`]);
  if (pending > 0) verdicts.push(['warn', `pending on ${counted(pending, 'state')}`]);
  if (verdicts.length > 0) return verdicts;
  if (lacksStates) return [['warn', 'not known for every state']];
  return [states === 0 ? ['plain', 'applies to no state'] : ['good', 'passing']];
}
