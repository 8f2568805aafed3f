import { select, type Selection } from 'd3-selection';
import { zoom, zoomIdentity, zoomTransform, type D3ZoomEvent } from 'd3-zoom';
import { Maximize, Minus, Plus } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import type { Point, Size } from './layout.js';

const MIN_SCALE = 0.02;
const READABLE_SCALE = 0.7;
const ZOOM_STEP = 1.3;

interface Props {
  size: Size;
  /** The selected box. It is kept in view, and readable even if the whole then does not fit. */
  focus?: Point & Size;
  children: ReactNode;
}

export function PanZoom({ size, focus, children }: Props): ReactNode {
  const viewport = useRef<HTMLDivElement>(null);
  const [transform, setTransform] = useState(zoomIdentity);
  const [behaviour] = useState(() =>
    zoom<HTMLDivElement, unknown>()
      .scaleExtent([MIN_SCALE, 2])
      .clickDistance(4)
      .on('zoom', (event: D3ZoomEvent<HTMLDivElement, unknown>) => setTransform(event.transform)),
  );
  const canvas = (): Selection<HTMLDivElement, unknown, null, undefined> =>
    select(viewport.current as HTMLDivElement);

  const fit = (minScale: number): void => {
    const { clientWidth = 1, clientHeight = 1 } = viewport.current ?? {};
    const scale = Math.min(1, clientWidth / size.width, clientHeight / size.height);
    const centre = (scale < minScale && focus) || { x: size.width / 2, y: size.height / 2 };
    behaviour.scaleTo(canvas(), Math.max(scale, minScale));
    behaviour.translateTo(canvas(), centre.x, centre.y);
  };
  const bringIntoView = (element: Element): void => {
    const [inner, outer] = [element.getBoundingClientRect(), viewport.current?.getBoundingClientRect()];
    if (!outer) return;
    const dx = Math.max(0, outer.left - inner.left) + Math.min(0, outer.right - inner.right);
    const dy = Math.max(0, outer.top - inner.top) + Math.min(0, outer.bottom - inner.bottom);
    behaviour.translateBy(canvas(), dx / transform.k, dy / transform.k);
  };

  const showAnew = useEffectEvent(() => fit(focus ? READABLE_SCALE : MIN_SCALE));
  const showFocus = useEffectEvent(() => {
    if (!focus || !viewport.current) return;
    const { clientWidth, clientHeight } = viewport.current;
    const now = zoomTransform(viewport.current);
    const [left, top] = now.apply([focus.x - focus.width / 2, focus.y - focus.height / 2]);
    const [right, bottom] = now.apply([focus.x + focus.width / 2, focus.y + focus.height / 2]);
    if (now.k < READABLE_SCALE) fit(READABLE_SCALE);
    else if (left < 0 || top < 0 || right > clientWidth || bottom > clientHeight)
      behaviour.translateTo(canvas(), focus.x, focus.y);
  });
  useEffect(() => void canvas().call(behaviour).on('dblclick.zoom', null), [behaviour]);
  useEffect(() => showAnew(), [size.width, size.height]);
  useEffect(() => showFocus(), [focus?.x, focus?.y]);

  return (
    <div className="pane pan-zoom">
      <div
        ref={viewport}
        className="viewport"
        onFocus={({ target }) => target.matches(':focus-visible') && bringIntoView(target)}
      >
        <div style={{ transform: `translate(${transform.x}px, ${transform.y}px) scale(${transform.k})` }}>
          {children}
        </div>
      </div>
      <div className="zoom-controls card">
        <button
          className="button icon"
          aria-label="Zoom in"
          onClick={() => behaviour.scaleBy(canvas(), ZOOM_STEP)}
        >
          <Plus />
        </button>
        <button
          className="button icon"
          aria-label="Zoom out"
          onClick={() => behaviour.scaleBy(canvas(), 1 / ZOOM_STEP)}
        >
          <Minus />
        </button>
        <button className="button icon" aria-label="Fit the graph" onClick={() => fit(MIN_SCALE)}>
          <Maximize />
        </button>
      </div>
    </div>
  );
}
