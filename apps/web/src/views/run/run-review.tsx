import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Review, ReviewStatus, RunDetail, Verdict } from '#client';
import { ApproveAction, RejectAction } from '../../actions/review-actions.js';
import { useLedger } from '../../data/use-ledger.js';
import { runLink } from '../../navigation/links.js';
import { useSession } from '../../session/context.js';
import { Age } from '../../ui/age.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { ErrorNotice } from '../../ui/error-notice.js';
import { shortId } from '../../ui/format.js';
import { Notice } from '../../ui/notice.js';
import { Section } from '../../ui/section.js';

const TONES: Readonly<Record<ReviewStatus, Tone>> = {
  pending: 'warn',
  approved: 'good',
  rejected: 'bad',
  spent: 'plain',
  closed: 'plain',
};

function standingOf({ status, state, run, missing, spentBy = '', needsApproval }: Review): ReactNode {
  if (status === 'pending')
    return needsApproval ? `It needs ${missing.join(', and ')}.` : 'This state does not ask for an approval.';
  if (status === 'approved')
    return (
      <>
        Apply it with <code>tfledger apply --approved {shortId(run)}</code>.
      </>
    );
  if (status === 'rejected') return 'It stays rejected until all who rejected it approve.';
  return (
    status === 'spent' && (
      <>
        Its approval was spent by{' '}
        <Link className="link" href={runLink(state, spentBy)}>
          run {shortId(spentBy)}
        </Link>
        .
      </>
    )
  );
}

function verdictLine({ actor, verdict, time, reason }: Verdict): ReactNode {
  return (
    <p key={actor} className="wrap">
      <strong>{actor}</strong> {verdict} it <Age time={time} />
      {reason !== undefined && `: ${reason}`}
    </p>
  );
}

/** For a run with a complete plan. */
export function RunReview({ run }: { run: RunDetail }): ReactNode {
  const { actor } = useSession().identity;
  const query = useLedger([run.state, 'review', run.id], (client) => client.review.get(run.id), {
    // An apply's thousands of events change nothing here.
    enabled: run.status !== 'running',
  });
  const { data: review, error } = query;
  if (error) return <ErrorNotice error={error} retry={() => void query.refetch()} />;
  if (!review) return null;
  const { status, verdicts, override, needsApproval, cannotApprove, cannotReject } = review;
  if (override) {
    return (
      <Notice tone="warn">
        <p className="wrap">
          <strong>{override.actor}</strong> overrode this state's protection: {override.reason}
        </p>
      </Notice>
    );
  }
  const isUnasked =
    verdicts.length === 0 && (status === 'closed' || (!needsApproval && cannotApprove !== undefined));
  if (isUnasked) return null;
  const own = verdicts.find((verdict) => verdict.actor === actor)?.verdict;
  const isOpen = status !== 'spent' && status !== 'closed';
  const badge = (needsApproval || verdicts.length > 0) && <Badge tone={TONES[status]}>{status}</Badge>;
  return (
    <Section title="Review" aside={badge}>
      {verdicts.map(verdictLine)}
      <p className="wrap">{standingOf(review)}</p>
      {isOpen && cannotApprove !== undefined && <p className="muted wrap">{cannotApprove}</p>}
      <div className="flow">
        {cannotApprove === undefined && own !== 'approved' && <ApproveAction run={run} />}
        {cannotReject === undefined && own !== 'rejected' && <RejectAction run={run} />}
      </div>
    </Section>
  );
}
