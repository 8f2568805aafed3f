import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Violation } from '#client';
import { linkTo, objectLink, versionLink } from '../../navigation/links.js';
import { Author } from '../../ui/author.js';
import { Badge } from '../../ui/badge.js';
import { Name } from '../../ui/name.js';

export function ViolationRow({ violation }: { violation: Violation }): ReactNode {
  const { state, address, foundIn, since, ended } = violation;
  const version = (number: number): ReactNode => (
    <Link className="link" href={versionLink(state, number)}>
      version {number}
    </Link>
  );
  return (
    <div className="finding">
      <div className="flow">
        <Link href={linkTo('history', { state })}>
          <strong className="wrap">{state}</strong>
        </Link>
        {address === undefined ? (
          <span className="muted">no address</span>
        ) : (
          // The object of one that has ended may be gone by now.
          <Link className="link" href={objectLink(state, { address }, ended && foundIn)}>
            <Name>{address}</Name>
          </Link>
        )}
        {ended && <Badge>ended</Badge>}
      </div>
      {since ? (
        <div className="flow">
          <span className="muted">Since</span> <Author state={state} of={since} />
        </div>
      ) : (
        <p className="muted">Found in {version(foundIn)}, may be older</p>
      )}
      {ended?.by && (
        <div className="flow">
          <span className="muted">Ended in</span> <Author state={state} of={ended.by} />
        </div>
      )}
      {ended && !ended.by && <p className="muted">Ended in {version(ended.version)} or earlier</p>}
    </div>
  );
}
