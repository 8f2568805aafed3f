import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Authorship, ChangeOrigin } from '#client';
import { runLink, versionLink } from '../navigation/links.js';
import { Commit } from './commit.js';
import { formatWindow, shortId } from './format.js';
import { writerOf, Written } from './written.js';

/** Who made a version, when, at which commit and in which run. */
export function Author({ state, of }: { state: string; of: Authorship & ChangeOrigin }): ReactNode {
  return (
    <span className="flow">
      <Link className="link" href={versionLink(state, of.version)}>
        v{of.version}
      </Link>
      <span className="wrap" title={of.who}>
        {writerOf(of)}
      </span>
      {of.outside ? (
        <span className="muted">{formatWindow(of.outside.since, of.outside.until)}</span>
      ) : (
        <Written of={of} />
      )}
      {of.sideEffectOf && <span className="muted">as a side effect of v{of.sideEffectOf}</span>}
      <Commit commit={of.commit} />
      {of.runId && (
        <Link className="link" href={runLink(state, of.runId)} title={`Run ${shortId(of.runId)}`}>
          run
        </Link>
      )}
    </span>
  );
}
