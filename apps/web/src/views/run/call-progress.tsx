import type { ReactNode } from 'react';
import type { RunCall } from '#client';
import { Badge } from '../../ui/badge.js';
import { counted, formatDuration } from '../../ui/format.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';

/** The failed attempts of a call, and its wait. */
export function CallProgress({ call: { attempts, wait } }: { call: RunCall }): ReactNode {
  return (
    <>
      {attempts.length > 0 && (
        <Section title="Failed attempts" count={attempts.length}>
          <ShortList items={attempts}>
            {({ attempt, retryable, rule, delayMs, diagnostics }) => (
              <>
                <div className="flow">
                  <strong>Attempt {attempt}</strong>
                  <Badge tone={retryable ? 'warn' : 'bad'}>{retryable ? 'retryable' : 'not retryable'}</Badge>
                  {delayMs !== undefined && <span className="muted">backoff {formatDuration(delayMs)}</span>}
                </div>
                <p className="wrap">
                  {diagnostics.map(({ summary, detail }) => detail || summary).join('\n')}
                </p>
                {rule && <p className="muted wrap">Rule: {rule}</p>}
              </>
            )}
          </ShortList>
        </Section>
      )}
      {wait && (
        <Section
          title={wait.timedOut ? 'Wait timed out' : 'Wait'}
          aside={
            <span className="muted">{`${counted(wait.polls, 'poll')}, limit ${formatDuration(wait.timeoutMs)}`}</span>
          }
        >
          <ShortList items={wait.fields}>
            {({ path, pattern, seen, matched }) => (
              <div className="flow">
                <code className="wrap">{`${path} = ${seen ?? '(absent)'}`}</code>
                <Badge tone={matched ? 'good' : 'warn'}>{matched ? 'matches' : 'does not match'}</Badge>
                <code className="wrap muted">{pattern}</code>
              </div>
            )}
          </ShortList>
        </Section>
      )}
    </>
  );
}
