import type { ReactNode } from 'react';
import type { StateGraph } from '#client';
import { Notice } from '../../ui/notice.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { NodeLinks } from './node-links.js';

const SHOWN_CYCLES = 20;

export function GraphSummary({ graph: { cycles, dangling } }: { graph: StateGraph }): ReactNode {
  return (
    <>
      <h2>Select a node to see its impact</h2>
      <p className="muted">
        Each box depends on those that it is joined to on its left. Drag to move, scroll to zoom, and expand a
        module with its arrows.
      </p>
      {cycles.length > 0 && (
        <Notice tone="bad">
          The engine cannot order a cycle. Each member depends on the next, and the last on the first.
        </Notice>
      )}
      {cycles.slice(0, SHOWN_CYCLES).map(({ members }, index) => (
        <Section key={index} title={`Cycle ${index + 1} of ${cycles.length}`}>
          <NodeLinks ids={members} />
        </Section>
      ))}
      {dangling.length > 0 && (
        <Section title="Dependencies that are not in the state" count={dangling.length}>
          <p className="muted">
            That is normal for a resource with no instances, as with <code>count = 0</code>. Otherwise it was
            removed.
          </p>
          <ShortList items={dangling}>
            {({ from, dependency }) => (
              <code className="wrap">
                {from} → {dependency}
              </code>
            )}
          </ShortList>
        </Section>
      )}
    </>
  );
}
