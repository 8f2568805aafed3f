import { LedgerError } from '#core';
import type { CopyFacts, MirrorHead, StateHead } from '#features/states';

/** What can be told of a copy without comparing it. Absent content is a deletion. */
export interface Arrival {
  readonly copy: CopyFacts;
  /** The state's newest version before the backend was read. */
  readonly after: number;
  readonly content?: { readonly lineage?: string; readonly serial?: string };
}

/**
 * Whether the backend held the copy later than it held the newest version. Runs and mirrors read it at their own pace,
 * and no clock is compared: an unsure copy counts as older, and the next look at the backend makes up for it.
 */
export function isNewer({ latest, mirror }: StateHead, { copy, after, content }: Arrival): boolean {
  if (!latest || (copy.listed && mirror?.isInOrder) || (copy.current && after === latest.version))
    return true;
  const { lineage, serial = '0' } = content ?? {};
  return lineage !== undefined && lineage === latest.lineage && BigInt(serial) > BigInt(latest.serial ?? '0');
}

export function requireListedAfter(name: string, { listed }: MirrorHead, follows: string | undefined): void {
  if (listed?.id === follows) return;
  throw new LedgerError(
    'conflict',
    'mirror_moved_on',
    `Another mirror has added versions to ${name} meanwhile.`,
    {
      remedy: 'Run tfledger mirror again, which goes on from there.',
    },
  );
}
