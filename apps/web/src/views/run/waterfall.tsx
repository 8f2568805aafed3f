import type { CSSProperties, ReactNode } from 'react';
import type { RunCall, RunDetail } from '#client';
import { useView } from '../../navigation/use-view.js';
import { ActionSign } from '../../ui/action-sign.js';
import { ClippedAddress } from '../../ui/clipped-address.js';
import { formatDuration, sourceName } from '../../ui/format.js';
import { RowList } from '../../ui/row-list.js';
import { useNow } from '../../ui/use-now.js';
import { CallStatus } from './call-status.js';
import { spansOf, stretchOf, type Stretch } from './spans.js';

const TICKS = [0, 0.25, 0.5, 0.75];
const LIVE_FRAME_MS = 250;
const IDLE_FRAME_MS = 60_000;
/** So that a call that was never answered has some length. */
const UNANSWERED_MS = 200;

interface Props {
  run: RunDetail;
  calls: readonly RunCall[];
  /** The time to mark, in milliseconds since 1970. */
  moment?: number;
}

export function Waterfall({ run, calls, moment }: Props): ReactNode {
  const { number, linkWith } = useView();
  const isLive = run.status === 'running';
  const now = useNow(isLive ? LIVE_FRAME_MS : IDLE_FRAME_MS);
  const stretches = calls.map((call) =>
    stretchOf(call, isLive ? now : Date.parse(call.wait?.startedAt ?? call.startedAt) + UNANSWERED_MS),
  );
  const origin = stretches.reduce((first, { start }) => Math.min(first, start), Infinity);
  const horizon = stretches.reduce((last, { end }) => Math.max(last, end), origin + 1);
  const percent = (ms: number): string => `${Math.max(0, Math.min(100, (ms / (horizon - origin)) * 100))}%`;
  const place = ({ start, end }: Stretch): CSSProperties => ({
    left: percent(start - origin),
    width: percent(end - start),
  });

  return (
    <div className="pane waterfall">
      <div className="call-row axis muted" aria-hidden>
        <span />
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
        items={calls}
        itemHeight={32}
        linkOf={({ call }) => linkWith({ call: call === number('call') ? undefined : call, step: undefined })}
        isCurrent={({ call }) => call === number('call')}
      >
        {(call) => (
          <span className="call-row">
            <span className="line">
              <ActionSign action={call.operation} />
              <ClippedAddress>
                {call.address ?? call.resourceType ?? sourceName(call.provider, call.alias)}
              </ClippedAddress>
              {call.method !== 'ApplyResourceChange' && (
                <span className="muted fixed">
                  {call.operation === 'other' ? call.method : call.operation}
                </span>
              )}
              <CallStatus call={call} quiet />
            </span>
            <span className="track">
              {spansOf(call, horizon).map((span, index) => (
                <span key={index} className="span" data-kind={span.kind} style={place(span)} />
              ))}
              {moment !== undefined && (
                <span className="playhead" style={{ left: percent(moment - origin) }} />
              )}
            </span>
            <span className="muted">{call.durationMs !== undefined && formatDuration(call.durationMs)}</span>
          </span>
        )}
      </RowList>
    </div>
  );
}
