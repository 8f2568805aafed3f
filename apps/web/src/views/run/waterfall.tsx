import type { CSSProperties, ReactNode } from 'react';
import type { RunDetail } from '#client';
import { useView } from '../../navigation/use-view.js';
import { ActionSign } from '../../ui/action-sign.js';
import { formatDuration } from '../../ui/format.js';
import { RowList } from '../../ui/row-list.js';
import { useNow } from '../../ui/use-now.js';
import { RowBadges } from './row-badges.js';
import { isUnderWay, type Row } from './rows.js';
import { spansOfRow, stretchOf, type SpanKind, type Stretch } from './spans.js';

const TICKS = [0, 0.25, 0.5, 0.75];
const LEGEND: readonly SpanKind[] = ['succeeded', 'failed', 'backoff', 'wait'];
const LIVE_FRAME_MS = 250;
const IDLE_FRAME_MS = 60_000;
/** So that a call that was never answered has some length. */
const UNANSWERED_MS = 200;

interface Props {
  run: RunDetail;
  /** These set the time axis, so that a filter leaves it as it is. */
  all: readonly Row[];
  shown: readonly Row[];
  selected?: Row;
  /** The time to mark, in milliseconds since 1970. */
  moment?: number;
}

function took(row: Row, now: number): string | undefined {
  const { durationMs, task, status, startedAt } = row;
  if (durationMs !== undefined) return (task && status === 'failed' ? '≤ ' : '') + formatDuration(durationMs);
  return isUnderWay(row) ? formatDuration(Math.max(0, now - Date.parse(startedAt))) : undefined;
}

export function Waterfall({ run, all, shown, selected, moment }: Props): ReactNode {
  const { linkWith } = useView();
  const isLive = run.status === 'running';
  const now = useNow(isLive ? LIVE_FRAME_MS : IDLE_FRAME_MS);
  const stretches = all.map((row) =>
    stretchOf(row, isLive ? now : Date.parse(row.call?.wait?.startedAt ?? row.startedAt) + UNANSWERED_MS),
  );
  const origin = stretches.reduce((first, { start }) => Math.min(first, start), Infinity);
  const horizon = stretches.reduce((last, { end }) => Math.max(last, end), origin + 1);
  const percent = (ms: number): string => `${Math.max(0, Math.min(100, (ms / (horizon - origin)) * 100))}%`;
  const place = ({ start, end }: Stretch): CSSProperties => ({
    left: percent(start - origin),
    width: percent(end - start),
  });
  const linkOf = (row: Row): string => {
    const { call, task } = row === selected ? {} : row;
    return linkWith({ call: call?.call, task: task?.task, step: undefined });
  };

  return (
    <div className="pane waterfall">
      <div className="call-row axis muted" aria-hidden>
        <span className="line clip">
          {LEGEND.map((kind) => (
            <span key={kind} className="legend">
              <span className="span" data-kind={kind} /> {kind}
            </span>
          ))}
        </span>
        <span className="track">
          {TICKS.map((tick) => (
            <span key={tick} style={{ left: `${tick * 100}%` }}>
              {formatDuration(tick * (horizon - origin))}
            </span>
          ))}
        </span>
      </div>
      <RowList
        label="Provider calls"
        items={shown}
        itemHeight={32}
        linkOf={linkOf}
        isCurrent={(row) => row === selected}
      >
        {(row) => (
          <span className="call-row">
            <span className="line">
              <ActionSign action={row.action} />
              <code className="wrap">{row.subject}</code>
              {row.label && <span className="muted fixed">{row.label}</span>}
              <RowBadges row={row} quiet />
            </span>
            <span className="track">
              {spansOfRow(row, horizon).map((span, index) => (
                <span key={index} className="span" data-kind={span.kind} style={place(span)} />
              ))}
              {moment !== undefined && (
                <span className="playhead" style={{ left: percent(moment - origin) }} />
              )}
            </span>
            <span className="muted">{took(row, now)}</span>
          </span>
        )}
      </RowList>
    </div>
  );
}
