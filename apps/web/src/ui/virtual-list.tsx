import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useRef, type ReactNode } from 'react';

export interface VirtualListProps<Item> {
  label: string;
  items: readonly Item[];
  /** A first guess; each item is measured once it is drawn. */
  itemHeight: number;
  /** The index to keep in view. */
  reveal?: number;
  /** Called while the last item is drawn. */
  onEnd?: () => void;
  children: (item: Item, index: number) => ReactNode;
}

/** Draws only the items in view. */
export function VirtualList<Item>(props: VirtualListProps<Item>): ReactNode {
  const { label, items, itemHeight, reveal, onEnd, children } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => itemHeight,
    overscan: 8,
    useFlushSync: false,
  });
  const drawn = list.getVirtualItems();
  const atEnd = drawn.at(-1)?.index === items.length - 1;

  useEffect(() => {
    if (reveal !== undefined && reveal >= 0) list.scrollToIndex(reveal);
  }, [list, reveal]);
  useEffect(() => {
    if (atEnd) onEnd?.();
  }, [atEnd, onEnd]);

  return (
    <div ref={scroller} className="scroll" role="group" aria-label={label} tabIndex={0}>
      <ul className="virtual" style={{ height: list.getTotalSize() }}>
        {drawn.map(({ index, start }) => (
          <li
            key={index}
            ref={list.measureElement}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            style={{ transform: `translateY(${start}px)` }}
          >
            {children(items[index] as Item, index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
