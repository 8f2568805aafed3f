import type { ReactNode } from 'react';
import { OVERDUE_SECRET_DAYS, type SecretSummary } from '#client';
import { Age } from '../../ui/age.js';
import { Badge } from '../../ui/badge.js';
import { counted } from '../../ui/format.js';

export function SecretHeading({
  secret,
  children,
}: {
  secret: SecretSummary;
  children?: ReactNode;
}): ReactNode {
  const { path, writes, lastWritten, ageDays = 0, cleared } = secret;
  return (
    <div className="flow">
      {children}
      <code className="wrap">{path}</code>
      {!cleared && ageDays >= OVERDUE_SECRET_DAYS && <Badge tone="warn">overdue</Badge>}
      {secret.reused && <Badge tone="warn">an old value came back</Badge>}
      {secret.writeOnly && <Badge>write-only</Badge>}
      {secret.outsideChangesUndetectable && <Badge>outside changes undetectable</Badge>}
      {lastWritten?.copied?.timeKnown === false && <Badge>may be much older</Badge>}
      {cleared && <Badge>cleared</Badge>}
      <span className="push muted">
        {counted(writes, 'write')}
        {lastWritten && `, the last by ${lastWritten.actor} `}
        {lastWritten && <Age time={lastWritten.time} />}
      </span>
    </div>
  );
}
