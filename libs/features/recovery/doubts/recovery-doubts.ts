import { commitToState } from '#features/states';
import type { Ledger } from '#store';
import { openAfter, type DoubtChange } from '../domain/changes.js';
import type { OpenDoubt } from '../domain/open-doubt.js';
import { readFindings } from '../findings.js';
import type { RecoveryOutcome } from '../preview-recovery.js';
import { judgeVersion } from './judge-version.js';
import { doubtEvents, openDoubts } from './open-doubts.js';
import { RunDoubts } from './run-doubts.js';

export interface RecoveryDoubts {
  readonly answered: DoubtChange;
  readonly raised: DoubtChange;
}

/** What a recovery or a dismissal does to the state's doubts, apart from the version that it may write. */
export async function doubtsOfRecovery(
  ledger: Ledger,
  open: readonly OpenDoubt[],
  outcome: RecoveryOutcome,
  givenUp: boolean,
): Promise<RecoveryDoubts> {
  const doubts = await RunDoubts.of(ledger, outcome);
  const found = await doubts.find(givenUp);
  const stillInDoubt = new Set(found.map(({ id }) => id));
  const answered = doubts.answeredOf(open).filter(({ id }) => !stillInDoubt.has(id));
  const raised = await afterLaterVersions(ledger, outcome, await notYetRaised(ledger, outcome, found));
  return {
    answered: { type: 'DoubtsSettled', how: 'answered', doubts: answered },
    raised: { type: 'DoubtsRaised', doubts: raised },
  };
}

/** One that was settled comes back only when more is known of its call. */
async function notYetRaised(
  ledger: Ledger,
  { since }: RecoveryOutcome,
  found: readonly OpenDoubt[],
): Promise<OpenDoubt[]> {
  const earlier = new Set<string>();
  for (const { data } of since.recoveries) {
    for (const { id, cause } of (await readFindings(ledger, data.findings)).raised ?? [])
      earlier.add(`${id} ${cause}`);
  }
  return found.filter(({ id, cause }) => !earlier.has(`${id} ${cause}`));
}

/** The object may have been saved, imported or created again before anybody recovered the run. */
async function afterLaterVersions(
  ledger: Ledger,
  { run, since }: RecoveryOutcome,
  found: OpenDoubt[],
): Promise<OpenDoubt[]> {
  let doubts = found;
  let previous = run.head.base?.document;
  for (const { data, time, actor, runId } of since.versions) {
    const { document, opaque } = data.written;
    if (opaque) continue;
    const made = { previous, document, time, actor, runId, operation: data.operation };
    doubts = (await judgeVersion(ledger, doubts, made)).reduce(openAfter, doubts);
    previous = document;
  }
  return doubts;
}

/** For a recovered run whose late answers need no second recovery, as when a create turns out to have failed. */
export async function settleAnswered(ledger: Ledger, outcome: RecoveryOutcome, actor: string): Promise<void> {
  const { id: runId, state } = outcome.run;
  await commitToState(ledger, state, { actor, runId }, async (head) => {
    if (!head.doubts) return [];
    const { answered } = await doubtsOfRecovery(ledger, await openDoubts(ledger, head), outcome, true);
    return doubtEvents(ledger, state, head, [answered]);
  });
}
