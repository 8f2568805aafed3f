import type { ReactNode } from 'react';
import { formatAge, formatZonedTime } from './format.js';
import { useNow } from './use-now.js';

export function Age({ time, verb }: { time: string; verb?: string }): ReactNode {
  const now = useNow(30_000);
  return (
    <time className="fixed muted" dateTime={time} title={formatZonedTime(time)}>
      {verb && `${verb} `}
      {formatAge(now - Date.parse(time))}
    </time>
  );
}
