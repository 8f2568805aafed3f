import type { ReactNode } from 'react';
import { formatAge, formatZonedTime } from './format.js';
import { useNow } from './use-now.js';

export function Age({ time }: { time: string }): ReactNode {
  const now = useNow(30_000);
  return (
    <time className="fixed muted" dateTime={time} title={formatZonedTime(time)}>
      {formatAge(now - Date.parse(time))}
    </time>
  );
}
