import type { KeyboardEvent, ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { StateGraph } from '#client';
import { useView } from '../../navigation/use-view.js';
import { FilterInput } from '../../ui/filter-input.js';
import { Section } from '../../ui/section.js';
import { NodeLinks } from './node-links.js';

/** The ids of the nodes that have every word, also those inside collapsed groups. */
export function nodesMatching({ nodes }: StateGraph, search: string): string[] {
  const words = search.toLowerCase().split(/\s+/);
  return nodes
    .filter(
      ({ kind, label }) => kind !== 'group' && words.every((word) => label.toLowerCase().includes(word)),
    )
    .map(({ id }) => id);
}

/** Enter selects the first match. */
export function GraphSearch({ graph }: { graph: StateGraph }): ReactNode {
  const [, navigate] = useLocation();
  const { text, linkWith } = useView();
  const selectFirst = ({ key, currentTarget: { value } }: KeyboardEvent<HTMLInputElement>): void => {
    const [node] = key === 'Enter' && value.trim() !== '' ? nodesMatching(graph, value) : [];
    if (node !== undefined) navigate(linkWith({ node, find: undefined }));
  };
  return (
    <div className="bar graph-search">
      {/* Selecting starts it afresh, which drops what was typed and not yet in the URL. */}
      <FilterInput key={text('node')} name="find" label="Find in the graph" onKeyDown={selectFirst} />
    </div>
  );
}

export function Matches({ ids }: { ids: readonly string[] }): ReactNode {
  return (
    <Section title="Matches" count={ids.length}>
      {ids.length > 0 ? (
        <NodeLinks ids={ids} />
      ) : (
        <p className="muted">No node has these words in its address.</p>
      )}
    </Section>
  );
}
