import type { ReactNode } from 'react';
import type { RunTask } from '#client';
import { Facts } from '../../ui/facts.js';
import { formatDuration, formatTime } from '../../ui/format.js';

const ORIGINS: Readonly<Record<RunTask['kind'], string>> = {
  change: 'No provider call was recorded for this change, so only the engine’s messages tell of it.',
  provisioner: 'The engine runs provisioners itself. Their output is kept only as far as an error quotes it.',
  evaluation: 'The engine failed on this resource’s configuration, and not in a call to its provider.',
};

export function TaskDetails({
  task: { kind, status, continued, startedAt, durationMs },
}: {
  task: RunTask;
}): ReactNode {
  const bound = status === 'failed' ? 'at most ' : '';
  return (
    <>
      <Facts
        facts={{
          [kind === 'evaluation' ? 'Reported' : 'Started']: formatTime(startedAt),
          Took: durationMs !== undefined && bound + formatDuration(durationMs),
        }}
      />
      <p className="muted">{ORIGINS[kind]}</p>
      {continued && (
        <p className="muted">
          The engine went on, under <code>on_failure = continue</code>.
        </p>
      )}
      {status === 'ended' && (
        <p className="muted">
          The engine went on, so it succeeded, or failed under <code>on_failure = continue</code>.
        </p>
      )}
    </>
  );
}
