import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { VirtualList, type VirtualListProps } from './virtual-list.js';

interface Props<Item> extends Omit<VirtualListProps<Item>, 'ofRows'> {
  linkOf: (item: Item) => string;
  isCurrent?: (item: Item) => boolean;
}

/** A virtual list of links. It is one stop for Tab; arrows, j and k move within it. */
export function RowList<Item>({ linkOf, isCurrent, reveal, children, ...list }: Props<Item>): ReactNode {
  const current = isCurrent ? list.items.findIndex(isCurrent) : -1;
  return (
    <div className="pane" data-row-list>
      <VirtualList {...list} ofRows reveal={reveal ?? current}>
        {(item, index) => (
          <Link
            className="row"
            href={linkOf(item)}
            tabIndex={-1}
            aria-current={index === current || undefined}
          >
            {children(item, index)}
          </Link>
        )}
      </VirtualList>
    </div>
  );
}
