import { LedgerError } from '#core';
import { stateStream, type StateEvent, type StateHead } from '#domain';
import type { Ledger } from '../ledger.js';

export class UnseenDoubtsError extends LedgerError {
  constructor() {
    super(
      'conflict',
      'unseen_doubts',
      'A recovery raised doubts while this apply waited, so its plan may make duplicates.',
      {
        remedy: 'See them with "tfledger doubts", and plan again.',
      },
    );
  }
}

/** A recovery that writes no version leaves the plan of an apply that waits for the lock fresh to the engine. */
export async function requireNoUnseenDoubts(ledger: Ledger, head: StateHead, runId: string): Promise<void> {
  if (!head.doubts) return;
  const { base, state } = (await ledger.runs.load(runId)).head;
  if (!base) return;
  for await (const { type } of ledger.journal.read<StateEvent>(stateStream(state), base.revision + 1)) {
    if (type === 'DoubtsRaised') throw new UnseenDoubtsError();
  }
}
