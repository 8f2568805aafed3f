import type { Ledger } from '#store';
import { makesVersion, type StateEvent } from './domain/events.js';
import type { StateHead } from './domain/head.js';
import { requireHosted } from './domain/mirror-head.js';
import { commitToState, stateVault, type Caller } from './state-streams.js';

export interface Edited {
  readonly head: StateHead;
  /** The edit made no version yet, and waits under this id for the engine to push it. */
  readonly staged?: string;
}

/**
 * For a decision that may make a version of the server's own. Only the engine writes a mirrored state, so there
 * its events are put aside until a copy shows that the backend holds that version. The caller must ask for this.
 */
export async function commitEdit(
  ledger: Ledger,
  name: string,
  caller: Caller,
  { stage }: { readonly stage?: boolean },
  decide: (head: StateHead) => Promise<StateEvent[]>,
): Promise<Edited> {
  const { head, events } = await commitToState(ledger, name, caller, async (head): Promise<StateEvent[]> => {
    const decided = await decide(head);
    const version = decided.find(makesVersion);
    if (!head.mirror || !version) return decided;
    if (!stage) requireEditableHere(head);
    const kept = await (await stateVault(ledger, name, head)).putJson(decided);
    return [
      {
        type: 'EditStaged',
        data: { id: ledger.newId(), document: version.data.written.document, events: kept },
      },
    ];
  });
  return { head, staged: events[0]?.type === 'EditStaged' ? events[0].data.id : undefined };
}

export function requireEditableHere(head: StateHead): void {
  requireHosted(
    head,
    "Run the tfledger command in the state's working directory, where it writes through the engine.",
  );
}
