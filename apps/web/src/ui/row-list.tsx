import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { Link } from 'wouter';
import { VirtualList, type VirtualListProps } from './virtual-list.js';

const PAGE = 15;
const STEPS: Readonly<Record<string, number>> = {
  ArrowDown: 1,
  j: 1,
  ArrowUp: -1,
  k: -1,
  PageDown: PAGE,
  PageUp: -PAGE,
  End: Infinity,
  Home: -Infinity,
};

interface Props<Item> extends Omit<VirtualListProps<Item>, 'reveal'> {
  linkOf: (item: Item) => string;
  isCurrent?: (item: Item) => boolean;
}

/** A virtual list of links. It is one stop for Tab; arrows, j and k move within it. */
export function RowList<Item>({ linkOf, isCurrent, children, ...list }: Props<Item>): ReactNode {
  const current = isCurrent ? list.items.findIndex(isCurrent) : -1;
  const [moved, setMoved] = useState({ from: current, to: current });
  const cursor = moved.from === current ? moved.to : current;
  // The row to focus may not be drawn before the list has scrolled.
  const awaitsFocus = useRef<number>(undefined);

  const move = (event: KeyboardEvent<HTMLElement>): void => {
    const step = STEPS[event.key];
    if (step === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const focused = (event.target as HTMLElement).closest('li')?.dataset.index;
    const from = awaitsFocus.current ?? Number(focused ?? cursor);
    awaitsFocus.current = Math.max(0, Math.min(list.items.length - 1, from + step));
    setMoved({ from: current, to: awaitsFocus.current });
  };
  const takeFocus = (index: number, row: HTMLElement | null): void => {
    if (!row || index !== awaitsFocus.current) return;
    awaitsFocus.current = undefined;
    row.focus({ preventScroll: true });
  };

  return (
    <div className="pane" data-row-list onKeyDown={move}>
      <VirtualList {...list} reveal={cursor}>
        {(item, index) => (
          <Link
            ref={(row) => takeFocus(index, row)}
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
