import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Doubt } from '#client';
import { linkTo } from '../../navigation/links.js';
import { Age } from '../../ui/age.js';
import { Badge } from '../../ui/badge.js';
import { shortId } from '../../ui/format.js';
import { SetAttributes } from '../../ui/set-attributes.js';

export function DoubtSummary({
  state,
  doubt,
  action,
}: {
  state: string;
  doubt: Doubt;
  action?: ReactNode;
}): ReactNode {
  const { address, resourceType, operation, cause, run, call, startedAt, repeated, objectId } = doubt;
  return (
    <>
      <div className="line">
        <div className="flow">
          <code className="wrap">{address ?? `${resourceType ?? 'An object'} (address unknown)`}</code>
          <Badge tone="warn">{cause}</Badge>
          {repeated && <Badge tone="bad">may be duplicated</Badge>}
          <Link className="link" href={linkTo('run', { state, id: run, call })}>
            {operation === 'invoke' ? 'action' : 'create'} in run {shortId(run)}
          </Link>
          <Age time={startedAt} />
        </div>
        <span className="push">{action}</span>
      </div>
      <SetAttributes value={{ id: objectId ?? null, ...doubt.identifying }} />
    </>
  );
}
