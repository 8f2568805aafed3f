import { Fragment, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { PlanCheck, PlannedViolation } from '#client';
import { linkTo } from '../../navigation/links.js';
import { Badge } from '../../ui/badge.js';
import { CellValue } from '../../ui/cell-value.js';
import { counted } from '../../ui/format.js';
import { Name } from '../../ui/name.js';
import { ShortList } from '../../ui/short-list.js';

const FIRST_SHOWN = 5;

function verdictOf({ problem, added, addedCount, unknownCount, hiddenCount }: PlanCheck): ReactNode {
  if (problem !== undefined) return <Badge tone="bad">could not run</Badge>;
  if (added.some(({ certain }) => certain)) {
    const noun = added.every(({ certain }) => certain) ? 'new violation' : 'new or possible violation';
    return <Badge tone="bad">{counted(addedCount, noun)}</Badge>;
  }
  if (addedCount > 0) return <Badge tone="warn">{counted(addedCount, 'possible violation')}</Badge>;
  if (unknownCount > 0) return <Badge tone="warn">not known until apply</Badge>;
  if (hiddenCount > 0) return <Badge tone="warn">cannot judge secret values</Badge>;
  return <Badge tone="good">no new violation</Badge>;
}

function violation({ address, row, certain, exists }: PlannedViolation): ReactNode {
  const cells = Object.entries(row).filter(([column]) => column !== 'address' && column !== 'state');
  return (
    <div className="finding">
      <div className="flow">
        {address === undefined ? 'The state as a whole' : <Name>{address}</Name>}
        {!certain && <Badge tone="warn">uncertain</Badge>}
      </div>
      {!certain && (
        <p className="muted">It turns on a value that is unknown until apply, and blocks nothing.</p>
      )}
      {exists && <p className="muted">The refresh found it already there, so it blocks nothing.</p>}
      {cells.length > 0 && (
        <dl className="facts">
          {cells.map(([column, cell]) => (
            <Fragment key={column}>
              <dt>{column}</dt>
              <dd>
                <CellValue cell={cell} />
              </dd>
            </Fragment>
          ))}
        </dl>
      )}
    </div>
  );
}

function rest(count: number, listed: number): ReactNode {
  return (
    count > listed && (
      <p className="muted">
        The first {listed} of {count.toLocaleString('en')} are listed.
      </p>
    )
  );
}

function places(heading: string, objects: PlanCheck['unknown'], count: number): ReactNode {
  return (
    <>
      {count > 0 && <p>{heading}</p>}
      <ShortList items={objects} first={FIRST_SHOWN}>
        {({ address, paths }) => (
          <div className="flow">
            <Name>{address}</Name>
            <code className="wrap muted">{paths.join(', ')}</code>
          </div>
        )}
      </ShortList>
      {rest(count, objects.length)}
    </>
  );
}

/** What one check says of a plan. */
export function PlanCheckCard({ of }: { of: PlanCheck }): ReactNode {
  const { check, blocking, refuses, problem, added, addedCount, unknown, unknownCount, remaining, ended } =
    of;
  return (
    <div className="finding">
      <div className="flow">
        <Link className="link wrap" href={linkTo('checks', { check })}>
          {check}
        </Link>
        {verdictOf(of)}
        {refuses ? <Badge tone="bad">refuses</Badge> : blocking && <Badge>blocking</Badge>}
      </div>
      {problem !== undefined && <p className="wrap">{problem}</p>}
      <ShortList items={added} first={FIRST_SHOWN}>
        {violation}
      </ShortList>
      {rest(addedCount, added.length)}
      {places('It may read these values, which are unknown until apply:', unknown, unknownCount)}
      {places('It cannot judge these values, which are secret:', of.hidden, of.hiddenCount)}
      {remaining + ended > 0 && (
        <p className="muted">
          Of the violations that the state had, the plan ends {ended.toLocaleString('en')} and leaves{' '}
          {remaining.toLocaleString('en')}.
        </p>
      )}
    </div>
  );
}
