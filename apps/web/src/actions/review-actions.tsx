import { ThumbsDown, ThumbsUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunDetail } from '#client';
import { shortId } from '../ui/format.js';
import { ActionButton } from './action-button.js';
import { ConfirmForm } from './confirm-form.js';

const reasonIn = (fields: FormData): string => (fields.get('reason') as string).trim();

function PlanInWords({ run: { state, planner, actor, effects } }: { run: RunDetail }): ReactNode {
  return (
    <p className="wrap">
      The plan of {planner ?? actor} for <strong>{state}</strong>: {effects?.text}.
    </p>
  );
}

export function ApproveAction({ run }: { run: RunDetail }): ReactNode {
  return (
    <ActionButton icon={ThumbsUp} label="Approve" title={`Approve run ${shortId(run.id)}`} offered>
      {(close) => (
        <ConfirmForm
          verb="Approve"
          act={(client, fields) => client.review.approve(run.id, reasonIn(fields) || undefined)}
          onDone={close}
        >
          <PlanInWords run={run} />
          <p className="muted">You approve exactly these changes, for one apply.</p>
          <label className="field">
            Remark
            <input name="reason" autoFocus maxLength={2000} placeholder="Optional" autoComplete="off" />
          </label>
        </ConfirmForm>
      )}
    </ActionButton>
  );
}

export function RejectAction({ run }: { run: RunDetail }): ReactNode {
  return (
    <ActionButton icon={ThumbsDown} label="Reject" title={`Reject run ${shortId(run.id)}`} offered>
      {(close) => (
        <ConfirmForm
          verb="Reject"
          act={(client, fields) => client.review.reject(run.id, reasonIn(fields))}
          onDone={close}
        >
          <PlanInWords run={run} />
          <p className="muted">It cannot be applied as approved until you approve it.</p>
          <label className="field">
            Reason
            <input
              name="reason"
              required
              autoFocus
              maxLength={2000}
              placeholder="Kept in the log, with your name"
              autoComplete="off"
            />
          </label>
        </ConfirmForm>
      )}
    </ActionButton>
  );
}
