import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { MANUAL_LOCK, type StateSummary } from '#client';
import { RecoverAction } from '../../actions/recover-action.js';
import { RollbackAction } from '../../actions/rollback-action.js';
import { UnlockAction } from '../../actions/unlock-action.js';
import { SILENCE_POLL_MS } from '../../data/queries.js';
import { useLedger } from '../../data/use-ledger.js';
import { linkTo, runLink } from '../../navigation/links.js';
import { Age } from '../../ui/age.js';
import { counted, shortId } from '../../ui/format.js';
import { Notice } from '../../ui/notice.js';

/** What stands in the way of the next apply. */
export function StateNotices({ state }: { state: StateSummary }): ReactNode {
  const { name, version, lock, doubts, deleted, opaque } = state;
  const runs = useLedger(
    [name, 'runs-in-the-way', lock?.runId],
    async (client) => {
      const { items } = await client.runs.unrecovered(name).page();
      const ids = new Set([lock?.runId ?? [], items.map(({ id }) => id)].flat());
      return Promise.all([...ids].map((id) => client.runs.get(id)));
    },
    { pollMs: SILENCE_POLL_MS },
  );
  const reason = useLedger(
    [name, 'lock-reason', lock?.id],
    async (client) =>
      (await client.locks.list({ state: name }).all()).find(({ id }) => id === lock?.id)?.reason ?? '',
    { enabled: lock?.operation === MANUAL_LOCK, fixed: true },
  ).data;
  const stopped = runs.data?.filter((run) => run.needsRecovery) ?? [];
  // Unlocking a stopped run would leave its results out of the state, so it is offered recovery alone.
  const showsLock = lock && !runs.isPending && !stopped.some((run) => run.holdsLock);
  return (
    <div className="state-notices">
      {deleted && version > 0 && (
        <Notice tone="bad" action={!opaque && <RollbackAction state={name} version={version} restores />}>
          <p>
            This state is deleted, so the engine finds it empty.{' '}
            {opaque ? 'Rolling back to a version that can be read' : `Restoring version ${version}`} brings it
            back.
          </p>
        </Notice>
      )}
      {stopped.map((run) => (
        <Notice key={run.id} tone="bad" action={<RecoverAction state={name} run={run.id} />}>
          <p>
            <Link href={runLink(name, run.id)}>Run {shortId(run.id)}</Link> by {run.applier ?? run.actor}{' '}
            stopped <Age time={run.lastSeenAt} />
            {run.holdsLock && ' and still holds the lock'}. Recover it before the next apply.
          </p>
        </Notice>
      ))}
      {doubts > 0 && (
        <Notice tone="warn">
          <p>
            This state has{' '}
            <Link href={linkTo('findings', { state: name })}>{counted(doubts, 'open doubt')}</Link>: objects
            may exist that it does not hold, and an apply could create them twice.
          </p>
        </Notice>
      )}
      {showsLock && (
        <Notice tone="accent" action={<UnlockAction state={name} lock={lock} />}>
          <p>
            Locked by {lock.actor}
            {lock.who && lock.who !== lock.actor && ` from ${lock.who}`} (
            {lock.runId ? <Link href={runLink(name, lock.runId)}>{lock.operation}</Link> : lock.operation}){' '}
            <Age time={lock.acquiredAt} />
            {reason && `: ${reason}`}
          </p>
        </Notice>
      )}
    </div>
  );
}
