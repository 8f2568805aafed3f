import type { ReactNode } from 'react';
import type { VersionSummary } from '#client';
import { counted } from '../../ui/format.js';
import { writerOf } from '../../ui/written.js';

const NAMED_WRITERS = 8;

/** The versions whose changes a comparison holds, in whichever direction. */
export function versionsBetween(
  versions: readonly VersionSummary[],
  from: number,
  to: number,
): VersionSummary[] {
  return versions.filter(({ version }) => version > Math.min(from, to) && version <= Math.max(from, to));
}

interface Props {
  from: number;
  to: number;
  covered: readonly VersionSummary[];
}

/** Heads a comparison that is not one version's own change, and so has no one author. */
export function RangeHeading({ from, to, covered }: Props): ReactNode {
  const writers = [...new Set(covered.map(writerOf))];
  const unnamed = writers.length - NAMED_WRITERS;
  return (
    <>
      <h2>
        From {from === 0 ? 'nothing' : `v${from}`} {from > to && 'back '}to v{to}
      </h2>
      {covered.length > 0 && (
        <p className="version-note muted wrap">
          {from > to ? 'The reverse of' : 'The sum of'} {counted(covered.length, 'version')}, written by{' '}
          {writers.slice(0, NAMED_WRITERS).join(', ')}
          {unnamed > 0 && ` and ${counted(unnamed, 'other')}`}. Open a version to see which changes are its
          own.
        </p>
      )}
    </>
  );
}
