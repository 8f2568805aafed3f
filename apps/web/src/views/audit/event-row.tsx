import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { stringifyJson, type LogEvent } from '#client';
import { linkTo, runLink, versionLink } from '../../navigation/links.js';
import { useView } from '../../navigation/use-view.js';
import type { Tone } from '../../ui/badge.js';
import { Facts } from '../../ui/facts.js';
import { Value } from '../../ui/value.js';
import { clockTime } from '../../ui/zones.js';
import { meaningOf } from './meanings.js';

/** Long fields, which only the expanded row shows. */
const IDENTIFIERS = new Set(['lockId', 'lineage', 'serial', 'size']);

function toneOf(type: string): Tone | undefined {
  if (/Failed|Rejected|Forced|Deleted|Purged|TimedOut|DriftDetected/.test(type)) return 'bad';
  return /Token|ainted|RolledBack|Recovered|Doubts|Migrated/.test(type) ? 'warn' : undefined;
}

function gist({ note, data }: LogEvent): string {
  const fields = Object.entries(data)
    .filter(([name]) => !IDENTIFIERS.has(name))
    .map(([name, value]) => `${name}=${typeof value === 'string' ? value : stringifyJson(value)}`);
  return [...(note ? [`“${note}”`] : []), ...fields].join(' ');
}

export function EventRow({ event, zone }: { event: LogEvent; zone: string }): ReactNode {
  const { text, replace } = useView();
  const { cursor, time, type, actor, state, runId, data } = event;
  const open = text('event') === cursor;
  const version = typeof data.version === 'number' ? data.version : undefined;
  const link = (href: string, label: string): ReactNode => (
    <Link className="link" href={href}>
      {label}
    </Link>
  );
  return (
    <div className="event">
      <button
        className="row"
        aria-expanded={open}
        onClick={() => replace({ event: open ? undefined : cursor })}
      >
        <code className="muted">{clockTime(Date.parse(time), zone)}</code>
        <span className="wrap toned" data-tone={toneOf(type)}>
          {type}
        </span>
        <span className="wrap">{actor}</span>
        <span className="wrap">{state}</span>
        <code className="clip muted">{meaningOf(event) ?? gist(event)}</code>
      </button>
      {open && (
        <div className="padded">
          <Facts
            facts={{
              Time: <code>{time}</code>,
              State: state && link(linkTo('history', { state }), state),
              Version: state && version && link(versionLink(state, version), `v${version}`),
              Run: state && runId && link(runLink(state, runId), runId),
              Note: event.note,
              Stream: <code>{`${event.stream} at revision ${event.revision}`}</code>,
              Data: <Value value={data} />,
            }}
          />
        </div>
      )}
    </div>
  );
}
