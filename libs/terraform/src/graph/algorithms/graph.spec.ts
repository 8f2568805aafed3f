import fc from 'fast-check';
import { drawGraph } from '../draw.js';
import { dependencyOrder, findCycles } from './components.js';
import { reach, reversed, type Edges } from './edges.js';
import { expand } from './expand.js';
import { reduce } from './reduce.js';

const graphs = fc
  .integer({ min: 1, max: 12 })
  .chain((size) =>
    fc.array(fc.uniqueArray(fc.nat(size - 1), { maxLength: 3 }), { minLength: size, maxLength: size }),
  );
const acyclicGraphs = graphs.map((edges) => edges.map((targets, node) => targets.filter((to) => to > node)));
const beyond = (edges: Edges, node: number) => reach(edges, edges[node]);
const check = (arbitrary: typeof graphs, test: (edges: number[][]) => void) =>
  fc.assert(fc.property(arbitrary, test), { seed: 5, numRuns: 300 });

describe('cycles and order', () => {
  it('reports exactly the nodes that lead back to themselves, along real edges', () => {
    check(graphs, (edges) => {
      const cycles = findCycles(edges);
      const reported = cycles.flatMap(({ path, others }) => [...path, ...others]).sort((a, b) => a - b);
      expect(reported).toEqual([...edges.keys()].filter((node) => beyond(edges, node).has(node)));
      for (const { path } of cycles) {
        path.forEach((node, at) => expect(edges[node]).toContain(path[(at + 1) % path.length]));
      }
      expect('cycle' in dependencyOrder(edges)).toBe(cycles.length > 0);
    });
  });

  it('orders every node after its dependencies', () => {
    check(acyclicGraphs, (edges) => {
      const { order } = dependencyOrder(edges) as { order: number[] };
      expect(order).toHaveLength(edges.length);
      order.forEach((node, at) => expect(order.slice(0, at)).toEqual(expect.arrayContaining(edges[node])));
    });
  });
});

describe('reduction', () => {
  it('keeps what each node reaches, also with cycles', () => {
    check(graphs, (edges) => {
      const reduced = reduce(edges);
      for (const node of edges.keys()) expect(beyond(reduced, node)).toEqual(beyond(edges, node));
    });
  });

  it('leaves no edge that a longer path implies', () => {
    check(acyclicGraphs, (edges) => {
      for (const targets of reduce(edges)) {
        expect(targets.filter((to) => targets.some((other) => beyond(edges, other).has(to)))).toEqual([]);
      }
    });
  });
});

describe('large graphs', () => {
  const chain = Array.from({ length: 50_000 }, (_, node) => [node + 1, node + 2].filter((to) => to < 50_000));

  it('walks, orders and reduces a chain 50,000 deep', () => {
    expect(reach(reversed(chain), [49_999]).size).toBe(50_000);
    expect((dependencyOrder(chain) as { order: number[] }).order.at(-1)).toBe(0);
    expect(reduce(chain).flat()).toHaveLength(49_999);
    expect(findCycles([...chain.slice(0, -1), [0]])[0].path).toHaveLength(25_001);
  });

  it('expands 2,000 × 2,000 through one hub', () => {
    const { edges, hubs } = expand([
      ...Array(2000).fill({ groups: ['a'], dependsOn: [] }),
      ...Array(2000).fill({ groups: ['b'], dependsOn: ['a'] }),
    ]);
    expect(hubs).toEqual(['a']);
    expect(edges.flat()).toHaveLength(4000);
    expect(reach(edges, [3999], { steps: 1, isFree: (node) => node >= 4000 }).size).toBe(2002);
  });
});

it('lists dependencies on groups without members', () => {
  expect(expand([{ groups: ['a'], dependsOn: ['gone', 'a'] }])).toEqual({
    edges: [[0]],
    hubs: [],
    dangling: [{ member: 0, group: 'gone' }],
  });
});

it('draws hostile labels as text', () => {
  const label = 'a_b["\\N &lt; <b>`_x_`\n"]';
  const drawing = {
    nodes: [{ id: label, label, kind: 'resource' } as const],
    edges: [{ from: label, to: label }],
  };
  expect(drawGraph(drawing, 'dot')).toContain(
    'n0 [label="a_b[\\"\\\\N &#38;lt; <b>`_x_`&#10;\\"]", shape=box]\n  n0 -> n0',
  );
  expect(drawGraph(drawing, 'mermaid')).toContain(
    'n0["a_b[#34;#92;N #38;lt#59; #60;b#62;#96;#95;x#95;#96;#10;#34;]"]\n  n0 --> n0',
  );
});
