import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { RunDetail } from '#client';
import { useView } from '../../navigation/use-view.js';
import { useKeyDown } from '../../ui/use-key-down.js';
import { CallDetails } from './call-details.js';
import { Diagnostics } from './diagnostics.js';
import { RowBadges } from './row-badges.js';
import type { Row } from './rows.js';
import { TaskDetails } from './task-details.js';

/** The selected call or task. Escape closes it. */
export function RowPanel({ run, row }: { run: RunDetail; row: Row }): ReactNode {
  const [, navigate] = useLocation();
  const { linkWith } = useView();
  const close = (): void => navigate(linkWith({ call: undefined, task: undefined }));
  useKeyDown(({ key, target, defaultPrevented }: KeyboardEvent): void => {
    if (key === 'Escape' && !defaultPrevented && !(target as Element).closest('input[type=search], dialog'))
      close();
  });

  const { call, task, subject, label, action, provisioner } = row;
  // The engine's report of an error has its file and line, which the provider's lacks.
  const reported = run.diagnostics.filter((found) => {
    if (provisioner === 'failed') return found.task !== undefined && found.address === subject;
    return call ? found.call === call.call : found.task === task?.task;
  });
  const answered = (call?.diagnostics ?? []).filter(
    ({ summary }) => !reported.some((found) => found.summary === summary),
  );
  return (
    <div
      className="row-panel scroll padded stack"
      role="group"
      aria-label={call ? 'Call' : 'Task'}
      tabIndex={0}
    >
      <div className="line">
        <div className="flow">
          <h2>
            {label ?? action} <code className="wrap">{subject}</code>
          </h2>
          <RowBadges row={row} />
        </div>
        <button className="button icon push" aria-label="Close" title="Close (Escape)" onClick={close}>
          <X />
        </button>
      </div>
      <Diagnostics diagnostics={[...reported, ...answered]} />
      {call && <CallDetails call={call} />}
      {task && <TaskDetails task={task} />}
    </div>
  );
}
