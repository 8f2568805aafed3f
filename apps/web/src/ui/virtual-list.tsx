import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useRef, type ReactNode } from 'react';
import { useKeptPlace } from '../navigation/use-kept-place.js';
import { useListKeys } from './use-list-keys.js';

export interface VirtualListProps<Item> {
  label: string;
  items: readonly Item[];
  /** A first guess; each item is measured once it is drawn. */
  itemHeight: number;
  /** The index to keep in view. */
  reveal?: number;
  /** The index to open at. */
  startAt?: number;
  /** Each item is one link or button of the class `row`, so the arrows move between them too. */
  ofRows?: boolean;
  /** Called while the last item is drawn. */
  onEnd?: () => void;
  children: (item: Item, index: number) => ReactNode;
}

/** Draws only the items in view. j and k move between them. */
export function VirtualList<Item>(props: VirtualListProps<Item>): ReactNode {
  const { label, items, itemHeight, reveal = -1, startAt = -1, ofRows = false, onEnd, children } = props;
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

  useKeptPlace(label, scroller);
  const onKeyDown = useListKeys(scroller, {
    count: items.length,
    current: Math.max(reveal, startAt),
    ofRows,
    show: (index) => list.scrollToIndex(index),
  });
  useEffect(() => {
    if (reveal >= 0) list.scrollToIndex(reveal);
  }, [list, reveal]);
  useEffect(() => {
    if (startAt >= 0) list.scrollToIndex(startAt, { align: 'start' });
  }, [list, startAt]);
  useEffect(() => {
    if (atEnd) onEnd?.();
  }, [atEnd, onEnd]);

  return (
    <div
      ref={scroller}
      className="scroll"
      role="group"
      aria-label={label}
      tabIndex={0}
      data-list={ofRows ? 'rows' : 'items'}
      onKeyDown={onKeyDown}
    >
      <ul className="virtual" style={{ height: list.getTotalSize() }}>
        {drawn.map(({ index, start }) => (
          <li
            key={index}
            ref={list.measureElement}
            data-index={index}
            tabIndex={ofRows ? undefined : -1}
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
