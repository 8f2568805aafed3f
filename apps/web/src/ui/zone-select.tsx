import type { ReactNode } from 'react';
import { READERS_ZONE } from './zones.js';

export function ZoneSelect({
  zone,
  onChange,
}: {
  zone: string;
  onChange: (zone: string) => void;
}): ReactNode {
  return (
    <select
      className="zone"
      aria-label="Time zone"
      value={zone}
      onChange={(event) => onChange(event.target.value)}
    >
      {[...new Set([READERS_ZONE, 'UTC', zone])].map((option) => (
        <option key={option} value={option}>
          {option} time
        </option>
      ))}
    </select>
  );
}
