import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunDetail, RunStatus } from '#client';
import { linkTo, runLink } from '../../navigation/links.js';
import { shortId } from '../../ui/format.js';
import { Notice } from '../../ui/notice.js';

const UNFINISHED: readonly RunStatus[] = ['failed', 'cancelled', 'interrupted', 'recovered', 'dismissed'];

function resuming({ state, id, resumedBy, needsRecovery, changesLeft, effects }: RunDetail): ReactNode {
  if (!resumedBy && !needsRecovery && changesLeft === 0) {
    return (
      <p>
        Every approved change to an object was made.
        {Boolean(effects?.outputs) && (
          <>
            {' '}
            If an output is missing, <code>tfledger resume {shortId(id)}</code> writes it.
          </>
        )}
      </p>
    );
  }
  if (!resumedBy) {
    return (
      <p>
        {needsRecovery ? 'Recover it and finish' : 'Finish'} what was approved with{' '}
        <code>tfledger resume {shortId(id)}</code>.
      </p>
    );
  }
  const { status } = resumedBy;
  return (
    <p>
      It was resumed by <Link href={runLink(state, resumedBy.id)}>run {shortId(resumedBy.id)}</Link>
      {status === 'succeeded' && ', which finished it.'}
      {status === 'running' && ', which is running.'}
      {UNFINISHED.includes(status) && ', which did not finish either. Go on from there.'}
    </p>
  );
}

function replaying({ id, unreplayable }: RunDetail): ReactNode {
  return unreplayable ? (
    <p className="muted">It cannot be replayed: {unreplayable}.</p>
  ) : (
    <p>
      Reproduce it offline with <code>tfledger replay {shortId(id)}</code>.
    </p>
  );
}

/** What there is to know or do about a run, beyond its status. */
export function RunAdvice({ run }: { run: RunDetail }): ReactNode {
  if (!run.recorded) {
    return (
      <Notice>
        This was a plain engine command, so only its lock and its writes are known, and not whether it
        succeeded. Use <code>tfledger apply</code> to record the plan, every provider call and the outcome.
      </Notice>
    );
  }
  if (run.stale) {
    return (
      <Notice tone="warn">
        The state has changed since this plan was made, so the engine would refuse to apply it now. If a plain
        engine command applied it, that is in{' '}
        <Link href={linkTo('history', { state: run.state })}>History</Link>. Otherwise run{' '}
        <code>tfledger plan</code> again.
      </Notice>
    );
  }
  if (!run.approval || !UNFINISHED.includes(run.status)) return null;
  return (
    <Notice>
      {resuming(run)}
      {run.status === 'failed' && replaying(run)}
    </Notice>
  );
}
