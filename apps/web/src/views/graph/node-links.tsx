import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useView } from '../../navigation/use-view.js';
import { ShortList } from '../../ui/short-list.js';

export function NodeLinks({ ids }: { ids: readonly string[] }): ReactNode {
  const { linkWith } = useView();
  return (
    <ShortList items={ids}>
      {(node) => (
        <Link href={linkWith({ node })}>
          <code className="wrap">{node}</code>
        </Link>
      )}
    </ShortList>
  );
}
