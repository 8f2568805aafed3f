import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useView } from '../../navigation/use-view.js';
import { Name } from '../../ui/name.js';
import { ShortList } from '../../ui/short-list.js';

export function NodeLinks({ ids }: { ids: readonly string[] }): ReactNode {
  const { linkWith } = useView();
  return (
    <ShortList items={ids}>
      {(node) => (
        <Link className="link" href={linkWith({ node, find: undefined })}>
          <Name>{node}</Name>
        </Link>
      )}
    </ShortList>
  );
}
