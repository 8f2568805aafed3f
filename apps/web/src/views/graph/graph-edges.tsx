import type { ReactNode } from 'react';
import type { Point, Size } from './layout.js';
import type { Scene } from './use-layout.js';

/** Level at each point, from the right side of a dependency to the left side of its dependant. */
function curve(route: readonly Point[], start?: Point & Size, end?: Point & Size): string {
  const forwards = start && end && start.x < end.x;
  const points = forwards
    ? [
        { x: start.x + start.width / 2, y: start.y },
        ...bendsOf(route, start, end),
        { x: end.x - end.width / 2, y: end.y },
      ]
    : route;
  const segments = points.map(({ x, y }, index) => {
    const previous = points[index - 1];
    if (!previous) return `M${x} ${y}`;
    const middle = (previous.x + x) / 2;
    return `C${middle} ${previous.y} ${middle} ${y} ${x} ${y}`;
  });
  return segments.join('');
}

/** Only the points that lead around something: one curve is calmer than several. */
function bendsOf(route: readonly Point[], start: Point, end: Point): Point[] {
  const inner = route.slice(1, -1);
  const isDirect = inner.length === 1 || (start.y === end.y && inner.every(({ y }) => y === start.y));
  return isDirect ? [] : inner;
}

export function GraphEdges({ scene, affected }: { scene: Scene; affected?: ReadonlySet<string> }): ReactNode {
  const { parts, edges, layout } = scene;
  const boxes = new Map(
    parts.map(({ branch }, index) => [branch.id, { branch, place: layout.places[index] }]),
  );
  return (
    <svg className="graph-edges" width={layout.width} height={layout.height} aria-hidden>
      {edges.map(({ from, to }, index) => {
        const [dependant, dependency] = [boxes.get(from), boxes.get(to)];
        const ends = [dependant, dependency];
        return (
          <path
            key={index}
            d={curve(layout.routes[index] ?? [], dependency?.place, dependant?.place)}
            data-kind={dependency?.branch.kind}
            data-affected={affected && affected.has(from) && affected.has(to)}
            data-cycle={ends.every((end) => end?.branch.nodes.some(({ inCycle }) => inCycle))}
          />
        );
      })}
    </svg>
  );
}
