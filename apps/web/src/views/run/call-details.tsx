import type { ReactNode } from 'react';
import type { JsonValue, RunCall } from '#client';
import { Facts } from '../../ui/facts.js';
import { formatDuration, formatTime, sourceName } from '../../ui/format.js';
import { Notice } from '../../ui/notice.js';
import { Section } from '../../ui/section.js';
import { SetAttributes } from '../../ui/set-attributes.js';
import { CallProgress } from './call-progress.js';

function part(title: string, value: JsonValue | undefined, open = false): ReactNode {
  if (value === undefined || value === null) return null;
  return (
    <details className="card payload" open={open}>
      <summary>{title}</summary>
      <SetAttributes value={value} />
    </details>
  );
}

export function CallDetails({ call }: { call: RunCall }): ReactNode {
  const { request, response, durationMs } = call;
  return (
    <>
      <Facts
        facts={{
          Call: `${call.method}, number ${call.call}`,
          Provider: sourceName(call.provider, call.alias),
          Deposed: call.deposed,
          Started: formatTime(call.startedAt),
          Took: durationMs !== undefined && formatDuration(durationMs),
          'Write-only': request?.writeOnly?.join(', '),
        }}
      />
      <CallProgress call={call} />
      {call.withheld && (
        <Notice>
          {call.discarded
            ? 'This call was for a quick plan that was discarded, so nothing says which of its values are secret.'
            : "Values stay hidden until the run's plan says which of them are secret."}
        </Notice>
      )}
      {request && (
        <Section title="Sent">
          {part('Prior state', request.prior, !request.planned)}
          {part('Planned state', request.planned, true)}
          {part('Configuration', request.config, !request.planned && !request.prior)}
          {part('Import id', request.importId, true)}
        </Section>
      )}
      {response !== undefined && (
        <Section title="Answered">
          {part('Object', response, true) ?? <p className="muted">No object.</p>}
          {call.rules.map(({ rule, path, original }, index) => (
            <div key={index}>{part(`Before the ${rule} rule changed ${path}`, original)}</div>
          ))}
        </Section>
      )}
    </>
  );
}
