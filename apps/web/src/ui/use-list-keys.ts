import { useEffect, useRef, type KeyboardEvent, type RefObject } from 'react';

const PAGE = 15;
const LETTERS: Readonly<Record<string, number>> = { j: 1, k: -1 };

/** Items that may be taller than their list leave these to scroll it. */
const ROW_KEYS: Readonly<Record<string, number>> = {
  ...LETTERS,
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: PAGE,
  PageUp: -PAGE,
  End: Infinity,
  Home: -Infinity,
};

interface List {
  readonly count: number;
  /** Where to move from while no item has the focus; -1 for before the first. */
  readonly current: number;
  readonly ofRows: boolean;
  readonly show: (index: number) => void;
}

/** The handler that moves the focus among the items of a virtual list. */
export function useListKeys(
  scroller: RefObject<HTMLElement | null>,
  { count, current, ofRows, show }: List,
): (event: KeyboardEvent) => void {
  // The item to focus may not be drawn before the list has scrolled.
  const awaitsFocus = useRef<number>(undefined);
  const focusIfDrawn = (): void => {
    if (awaitsFocus.current === undefined) return;
    const item = scroller.current?.querySelector<HTMLElement>(`[data-index="${awaitsFocus.current}"]`);
    if (!item) return;
    awaitsFocus.current = undefined;
    (ofRows ? item.querySelector<HTMLElement>('.row') : item)?.focus({ preventScroll: true });
  };
  useEffect(focusIfDrawn);

  return (event) => {
    const target = event.target as HTMLElement;
    const step = (ofRows ? ROW_KEYS : LETTERS)[event.key];
    if (step === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.closest('input, select, dialog')) return;
    event.preventDefault();
    if (count === 0) return;
    const from =
      awaitsFocus.current ?? Number(target.closest<HTMLElement>('[data-index]')?.dataset.index ?? current);
    awaitsFocus.current = Math.max(0, Math.min(count - 1, from + step));
    // The focused item may soon not be drawn, and the keys that follow must still reach the list.
    scroller.current?.focus({ preventScroll: true });
    show(awaitsFocus.current);
    focusIfDrawn();
  };
}
