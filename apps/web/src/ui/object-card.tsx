import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { FieldChange } from '#client';
import { ActionSign } from './action-sign.js';
import { FieldChanges } from './field-changes.js';

interface Props {
  action: string;
  name: string;
  href?: string;
  remark?: ReactNode;
  changes: readonly FieldChange[];
  /** The fields that are known only after apply. */
  unknown?: readonly string[];
}

/** One object of a diff or a plan. */
export function ObjectCard({ action, name, href, remark, changes, unknown = [] }: Props): ReactNode {
  const address = <code className="wrap">{name}</code>;
  return (
    <div className="card object-card">
      <div className="line">
        <ActionSign action={action} />
        {href ? <Link href={href}>{address}</Link> : address}
        <span className="push muted">{remark ?? action}</span>
      </div>
      {changes.length > 0 && <FieldChanges changes={changes} />}
      {unknown.length > 0 && (
        <p className="muted">
          Known after apply: <code className="wrap">{unknown.join(', ')}</code>
        </p>
      )}
    </div>
  );
}
