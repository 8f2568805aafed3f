import type { ReactNode } from 'react';
import type { Authorship } from '#client';
import { Age } from './age.js';
import { formatZonedTime } from './format.js';

/** The actor of an outside write names nobody, so the name that its lock gave is shown too. */
export function writerOf({ actor, who, copied }: Authorship): string {
  return copied && who ? `${actor} ${who}` : actor;
}

/** When a version was written or, where that is not known, when it was found. */
export function Written({ of: { time, copied } }: { of: Authorship }): ReactNode {
  if (copied?.timeKnown !== false) return <Age time={time} />;
  return (
    <time className="muted" dateTime={time} title="It was written at some time before this.">
      found at {formatZonedTime(time)}
    </time>
  );
}
