import { LedgerError, type Principal } from '#core';
import { commitToState, currentVersion, decideWrite, digestOf, stateVault } from '#features/states';
import type { Ledger } from '#store';

/**
 * An engine that began on an empty state, and finds another's version at its first save, sends that version in place of its
 * own objects. Only a refusal makes it keep them, as errored.tfstate. With its bytes it would look like a repeat after
 * a lost answer, but such a repeat is not announced again.
 */
export async function announceWrite(
  ledger: Ledger,
  caller: Principal,
  { state, md5 }: { readonly state: string; readonly md5: Buffer },
): Promise<void> {
  let isResent = false;
  await commitToState(ledger, state, caller, async (head) => {
    const current = currentVersion(head);
    const file = { md5, bytes: { length: current?.size ?? 0 } };
    isResent =
      current !== undefined && current.digest === digestOf(await stateVault(ledger, state, head), file);
    if (!current || !isResent) return [];
    const { version, ...content } = current;
    const write = { actor: caller.actor, lockId: head.lock?.id, intent: 'normal' } as const;
    // Without a serial it would be taken.
    return decideWrite(head, { content, consequences: [] }, write).events.filter(
      ({ type }) => type === 'WriteRejected',
    );
  });
  if (!isResent) return;
  throw new LedgerError(
    'conflict',
    'write_rejected',
    `The write was refused: another engine has written ${state} since this one found it empty.`,
    { remedy: "This engine's own objects are in errored.tfstate. Keep that file, and import them from it." },
  );
}
