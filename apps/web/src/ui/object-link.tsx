import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ObjectIdentity } from '#client';
import { objectLink } from '../navigation/links.js';
import { objectName } from './format.js';

export function ObjectLink({ state, object }: { state: string; object: ObjectIdentity }): ReactNode {
  return (
    <Link className="link" href={objectLink(state, object)}>
      <code className="wrap">{objectName(object)}</code>
    </Link>
  );
}
