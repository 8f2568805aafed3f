import { useLayoutEffect, type RefObject } from 'react';
import { useView } from './use-view.js';

const MAX_PLACES = 500;

const places = new Map<string, number>();

/** Whether Back or Forward led to this view. The router announces the other two. */
let isReturn = false;
for (const type of ['popstate', 'pushState', 'replaceState']) {
  addEventListener(type, () => (isReturn = type === 'popstate'));
}

function keep(key: string, top: number): void {
  places.delete(key);
  places.set(key, top);
  const [oldest = ''] = places.keys();
  if (places.size > MAX_PLACES) places.delete(oldest);
}

/** Scrolls back to where the reader was when they return. A browser does that only for the page as a whole. */
export function useKeptPlace(name: string, scroller: RefObject<HTMLElement | null>): void {
  const key = `${name} ${useView().linkWith({})}`;
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    if (isReturn) element.scrollTop = places.get(key) ?? element.scrollTop;
    const onScroll = (): void => keep(key, element.scrollTop);
    onScroll();
    element.addEventListener('scroll', onScroll);
    return () => element.removeEventListener('scroll', onScroll);
  }, [key, scroller]);
}
