import { GitCommitHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { shortId } from './format.js';

export function Commit({ commit }: { commit?: string }): ReactNode {
  return (
    commit && (
      <span className="commit muted" title={`Commit ${commit}`}>
        <GitCommitHorizontal />
        {shortId(commit)}
      </span>
    )
  );
}
