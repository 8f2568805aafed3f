import { useRef, type ReactNode } from 'react';
import type { StateSummary } from '#client';
import { useKeptPlace } from '../../navigation/use-kept-place.js';
import { useIsAdmin } from '../../session/context.js';
import { Allowances } from './allowances.js';
import { Doubts } from './doubts.js';
import { Drift } from './drift.js';
import { Orphans } from './orphans.js';
import { RejectedWrites } from './rejected-writes.js';
import { Secrets } from './secrets.js';
import { Tainted } from './tainted.js';

export function FindingsView({ state: { name, version, objects } }: { state: StateSummary }): ReactNode {
  const isAdmin = useIsAdmin();
  const scroller = useRef<HTMLDivElement>(null);
  useKeptPlace('Findings', scroller);
  return (
    <div ref={scroller} className="scroll padded stack" role="group" aria-label="Findings" tabIndex={0}>
      <Doubts state={name} />
      <RejectedWrites state={name} />
      <Drift state={name} />
      <Secrets state={name} />
      {isAdmin && <Allowances state={name} />}
      {objects !== undefined && (
        <>
          <Tainted state={name} version={version} />
          <Orphans state={name} />
        </>
      )}
    </div>
  );
}
