import type { Migration, Mirror } from '#contract';
import { LedgerError, type Principal } from '#core';
import { otherUnrecoveredRuns } from '#features/runs';
import {
  commitToState,
  currentVersion,
  draftVersion,
  scanBeside,
  traceOf,
  versionEvents,
  type StateEvent,
} from '#features/states';
import { hashed, type Ledger } from '#store';
import { decideMigration } from './domain/binding.js';
import { mirrorOf } from './locations.js';
import { hasSameObjects } from './same-content.js';

/** Its results would be left behind with the old home's lock. */
async function requireNoUnrecoveredRun(ledger: Ledger, state: string): Promise<void> {
  const [run] = await otherUnrecoveredRuns(ledger, { id: '', state });
  if (!run) return;
  throw new LedgerError(
    'conflict',
    'unrecovered_run',
    `Run ${run.id} has results that ${state} may not hold.`,
    {
      remedy: `Wait for it to end or, if it has stopped, run: tfledger recover ${run.id}`,
    },
  );
}

export async function migrate(
  ledger: Ledger,
  caller: Principal,
  { state, location, expectedVersion }: Migration & { readonly state: string },
): Promise<Mirror> {
  const { head } = await commitToState(ledger, state, caller, async (head) => {
    const events = decideMigration(state, head, location, expectedVersion);
    if (events.length > 0) await requireNoUnrecoveredRun(ledger, state);
    return events;
  });
  return mirrorOf(state, head);
}

interface Undo {
  readonly state: string;
  readonly location: string;
  readonly lockId: string;
  /** What the backend holds after the push. */
  readonly file: Buffer;
}

function notUndone(code: string, reason: string): LedgerError {
  return new LedgerError('conflict', code, `The state stays in tfledger: ${reason}.`, {
    remedy: 'Run "tfledger migrate --undo" in its working directory.',
  });
}

/** The lock keeps engines from writing here between the push and this. */
export async function undoMigration(
  ledger: Ledger,
  caller: Principal,
  { state, location, lockId, file }: Undo,
): Promise<Mirror> {
  const { head } = await commitToState(ledger, state, caller, async (head): Promise<StateEvent[]> => {
    if (head.mirror?.location === location) return [];
    if (head.migratedFrom?.location !== location)
      throw notUndone('other_location', `it did not come from ${location}`);
    if (head.lock?.id !== lockId)
      throw notUndone('state_not_held', 'the lock that was to hold it meanwhile is gone');
    await requireNoUnrecoveredRun(ledger, state);
    const [current, found] = [
      currentVersion(head),
      file.length > 0 ? await scanBeside(ledger, head, file) : undefined,
    ];
    if (current ? !found || !(await hasSameObjects(ledger, current.document, found)) : found)
      throw notUndone('not_pushed', `${location} does not hold its newest version`);

    const events: StateEvent[] = [
      { type: 'LockReleased', data: traceOf(head.lock) },
      { type: 'StateMirrored', data: { location } },
    ];
    if (!found) return events;
    const copy = { by: caller.actor, current: true } as const;
    const draft = await draftVersion(ledger, state, head, await hashed(found.bytes));
    return events.concat(
      found.serial === current?.serial
        ? { type: 'CopyMatched', data: { copy, version: current?.version } }
        : versionEvents(head, draft, (written) => ({
            type: 'StateEdited',
            data: { written, operation: 'undo-migration', copy },
          })),
    );
  });
  return mirrorOf(state, head);
}
