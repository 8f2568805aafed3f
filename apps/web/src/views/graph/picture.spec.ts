import { openAtFirst, pictureOf } from './picture.js';
import { pathTo, treeOf } from './tree.js';

const node = (address: string): any => ({ id: address, kind: 'resource', label: address, address });
const idsOf = (branches: readonly { id: string }[]) => branches.map(({ id }) => id);

describe('the tree of a graph', () => {
  it('nests keyed modules and instances, whatever their keys hold', () => {
    const key = String.raw`["a.b\"].module.x"]`;
    const addresses = [`module.m${key}.t.n[0]`, `module.m${key}.t.n[1]`, 'module.m["c"].data.t.n'];
    const tree = treeOf(addresses.map(node));
    expect(idsOf(pathTo(tree, addresses[1]!))).toEqual([
      'module.m[*]',
      `module.m${key}`,
      `module.m${key}.t.n[*]`,
      addresses[1],
    ]);
    expect(pathTo(tree, addresses[2]!).at(-1)!.label).toBe('data.t.n');
  });

  it('draws no group around a single instance', () => {
    expect(idsOf(treeOf([node('t.n[0]')]))).toEqual(['t.n[0]']);
  });

  it('bundles 10,000 siblings so that each is a few small steps away', () => {
    const tree = treeOf(Array.from({ length: 10_000 }, (_, index) => node(`t.n${index}`)));
    const path = pathTo(tree, 't.n9999');
    expect([tree, ...path.map(({ children }) => children)].map(({ length }) => length)).toEqual([
      25, 20, 20, 0,
    ]);
    expect(openAtFirst(tree).size).toBe(0);
  });
});

describe('a picture', () => {
  const graph: any = {
    nodes: [...['t.a[0]', 't.a[1]', 'module.m.t.b', 'module.m.t.c'].map(node), { id: 't.a', kind: 'group' }],
    edges: [
      { from: 'module.m.t.b', to: 't.a' },
      { from: 'module.m.t.c', to: 'module.m.t.b' },
      { from: 't.a', to: 't.a[0]' },
      { from: 't.a', to: 't.a[1]' },
    ],
  };
  const edgesWith = (...open: string[]) =>
    pictureOf(graph, treeOf(graph.nodes), (id) => open.includes(id)).edges.map(
      ({ from, to }) => `${from} > ${to}`,
    );

  it('joins collapsed groups once, and hides the edges inside them', () => {
    expect(edgesWith()).toEqual(['module.m > t.a[*]']);
  });

  it('leads a dependency on a whole resource to each of its instances', () => {
    expect(edgesWith('t.a[*]', 'module.m')).toEqual([
      'module.m.t.b > t.a[0]',
      'module.m.t.b > t.a[1]',
      'module.m.t.c > module.m.t.b',
    ]);
  });
});
