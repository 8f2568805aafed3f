import { useMemo } from 'react';
import type { GraphNode } from '#client';
import { useDrift, useOrphans } from './queries.js';

export type Mark = 'cycle' | 'drifted' | 'tainted' | 'deposed' | 'orphaned';

export type MarksOf = (object: Pick<GraphNode, 'address' | 'deposed' | 'tainted' | 'inCycle'>) => Mark[];

/** Drift and orphans are known only for the newest version, so a past version shows neither. */
export function useMarks(state: string, isLatest: boolean): MarksOf {
  const { data: orphans } = useOrphans(state, isLatest);
  const { data: drift } = useDrift(state, {}, isLatest);
  return useMemo(() => {
    const drifted = new Set(drift?.filter(({ real }) => real).map(({ address }) => address));
    const orphaned = new Set(orphans?.orphans.map(({ address }) => address));
    return ({ address = '', deposed, tainted, inCycle }) => {
      const isCurrent = isLatest && deposed === undefined;
      const marks: (Mark | false | undefined)[] = [
        inCycle && 'cycle',
        isCurrent && drifted.has(address) && 'drifted',
        tainted && 'tainted',
        deposed !== undefined && 'deposed',
        isCurrent && orphaned.has(address) && 'orphaned',
      ];
      return marks.filter((mark) => typeof mark === 'string');
    };
  }, [drift, orphans, isLatest]);
}
