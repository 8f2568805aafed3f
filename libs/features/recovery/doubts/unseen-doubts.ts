import { LedgerError } from '#core';
import type { LoadedRun } from '#features/runs';
import { stateStream, type StateDecision, type StateEvent } from '#features/states';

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
export async function requireNoUnseenDoubts({ ledger, head }: StateDecision, run: LoadedRun): Promise<void> {
  const { base, state } = run.head;
  if (!head.doubts || !base) return;
  for await (const { type } of ledger.journal.read<StateEvent>(stateStream(state), base.revision + 1)) {
    if (type === 'DoubtsRaised') throw new UnseenDoubtsError();
  }
}
