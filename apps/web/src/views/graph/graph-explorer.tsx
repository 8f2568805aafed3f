import { useMemo, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { StateGraph, StateLink } from '#client';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { useMarks } from '../findings/use-marks.js';
import { GraphCanvas } from './graph-canvas.js';
import { GraphSearch, Matches, nodesMatching } from './graph-search.js';
import { GraphSummary } from './graph-summary.js';
import { NodePanel } from './node-panel.js';
import { openAtFirst, pictureOf, type Part } from './picture.js';
import { pathTo, treeOf } from './tree.js';
import { useImpact } from './use-impact.js';

const MAX_PARTS = 500;
const MAX_EDGES = 2000;

interface Props {
  state: string;
  graph: StateGraph;
  readers: readonly StateLink[];
  isLatest: boolean;
}

export function GraphExplorer({ state, graph, readers, isLatest }: Props): ReactNode {
  const { query, text, linkWith } = useView();
  const node = text('node');
  const tree = useMemo(() => treeOf(graph.nodes), [graph]);
  const path = useMemo(() => (node === undefined ? [] : pathTo(tree, node)), [tree, node]);
  const picture = useMemo(() => {
    const open = openAtFirst(tree);
    for (const id of query.getAll('closed')) open.delete(id);
    for (const id of [...query.getAll('open'), ...path.slice(0, -1).map((branch) => branch.id)]) open.add(id);
    return pictureOf(graph, tree, (id) => open.has(id));
  }, [graph, tree, path, query]);
  const selected = path.at(-1);
  const { impact, affected } = useImpact(state, graph, selected, readers);
  const find = text('find');
  const matches = useMemo(() => (find === undefined ? undefined : nodesMatching(graph, find)), [graph, find]);
  const marked = useMemo(() => (matches ? new Set(matches) : affected), [matches, affected]);
  const marksOf = useMarks(state, isLatest);

  // The group is selected too, since a selection inside it would hold it open.
  const toggleLink = ({ branch: { id }, open }: Part): string => {
    const others = (name: string): string[] => query.getAll(name).filter((other) => other !== id);
    const [from, to] = open ? ['open', 'closed'] : ['closed', 'open'];
    return linkWith({ node: id, [from]: others(from), [to]: [...others(to), id] });
  };

  return (
    <div className="split side-last graph-explorer">
      <div className="pane">
        {picture.parts.length > MAX_PARTS || picture.edges.length > MAX_EDGES ? (
          <Empty title="Too much is open to draw">
            <Link href={linkWith({ open: undefined, node: undefined })}>Collapse the graph</Link>, or write
            all of it with <code>tfledger graph</code>.
          </Empty>
        ) : (
          <GraphCanvas
            state={state}
            version={graph.version}
            picture={picture}
            affectedNodes={marked}
            marksOf={marksOf}
            toggleLink={toggleLink}
          />
        )}
      </div>
      <div className="pane">
        <GraphSearch graph={graph} />
        <div className="scroll padded stack" role="group" aria-label="Selection" tabIndex={0}>
          {matches ? (
            <Matches ids={matches} />
          ) : selected ? (
            <NodePanel
              key={selected.id}
              state={state}
              graph={graph}
              branch={selected}
              impact={impact}
              isLatest={isLatest}
            />
          ) : (
            <GraphSummary graph={graph} />
          )}
        </div>
      </div>
    </div>
  );
}
