import { useMemo, type ReactNode } from 'react';
import { useView } from '../../navigation/use-view.js';
import { Loaded } from '../../ui/loaded.js';
import type { MarksOf } from '../findings/use-marks.js';
import { GraphBox } from './graph-box.js';
import { GraphEdges } from './graph-edges.js';
import { PanZoom } from './pan-zoom.js';
import type { Part, Picture } from './picture.js';
import { useLayout } from './use-layout.js';

interface Props {
  state: string;
  version: number;
  picture: Picture;
  /** The ids of the nodes that the selection affects, or that the search finds. */
  affectedNodes?: ReadonlySet<string>;
  marksOf: MarksOf;
  toggleLink: (part: Part) => string;
}

export function GraphCanvas({ state, version, picture, affectedNodes, ...box }: Props): ReactNode {
  const selected = useView().text('node');
  const scene = useLayout([state, 'layout', version], picture);
  const parts = scene.data?.parts;
  const affected = useMemo(() => {
    if (!affectedNodes) return undefined;
    const touched = parts?.filter(({ branch }) => branch.nodes.some(({ id }) => affectedNodes.has(id)));
    return new Set(touched?.map(({ branch }) => branch.id));
  }, [parts, affectedNodes]);

  return (
    <Loaded query={scene}>
      {(shown) => (
        <PanZoom
          size={shown.layout}
          focus={shown.layout.places[shown.parts.findIndex(({ branch }) => branch.id === selected)]}
        >
          <GraphEdges scene={shown} affected={affected} />
          {shown.parts.map((part, index) => {
            const [{ id }, place] = [part.branch, shown.layout.places[index]];
            return (
              place && <GraphBox key={id} part={part} place={place} affected={affected?.has(id)} {...box} />
            );
          })}
        </PanZoom>
      )}
    </Loaded>
  );
}
