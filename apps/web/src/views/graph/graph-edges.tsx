import type { ReactNode } from 'react';
import type { Point, Size } from './layout.js';
import type { Scene } from './use-layout.js';

type Place = Point & Size;

/** An SVG path that is horizontal where it passes each point. */
function curveThrough(points: readonly Point[]): string {
  const segments = points.map(({ x, y }, index) => {
    const previous = points[index - 1];
    if (!previous) return `M${x} ${y}`;
    const middle = (previous.x + x) / 2;
    return `C${middle} ${previous.y} ${middle} ${y} ${x} ${y}`;
  });
  return segments.join('');
}

/** From the right side of one box to the left side of another, by the layout's route only if a box is in the way. */
function pointsOf(
  route: readonly Point[],
  boxes: readonly Place[],
  start?: Place,
  end?: Place,
): readonly Point[] {
  if (!start || !end || start.x >= end.x) return route;
  const [top, bottom] = [Math.min(start.y, end.y), Math.max(start.y, end.y)];
  const isBlocked = boxes.some(
    ({ x, y, height }) => x > start.x && x < end.x && y + height / 2 > top && y - height / 2 < bottom,
  );
  const bends = isBlocked ? route.slice(1, -1) : [];
  return [{ x: start.x + start.width / 2, y: start.y }, ...bends, { x: end.x - end.width / 2, y: end.y }];
}

export function GraphEdges({ scene, affected }: { scene: Scene; affected?: ReadonlySet<string> }): ReactNode {
  const { parts, edges, layout } = scene;
  const placed = new Map(
    parts.map(({ branch }, index) => [branch.id, { branch, place: layout.places[index] }]),
  );
  const boxes = layout.places.filter((_place, index) => !parts[index]?.open);
  return (
    <svg className="graph-edges" width={layout.width} height={layout.height} aria-hidden>
      {edges.map(({ from, to }, index) => {
        const [dependant, dependency] = [placed.get(from), placed.get(to)];
        return (
          <path
            key={index}
            d={curveThrough(pointsOf(layout.routes[index] ?? [], boxes, dependency?.place, dependant?.place))}
            data-kind={dependency?.branch.kind}
            data-affected={affected && affected.has(from) && affected.has(to)}
            data-cycle={[dependant, dependency].every((end) =>
              end?.branch.nodes.some(({ inCycle }) => inCycle),
            )}
          />
        );
      })}
    </svg>
  );
}
