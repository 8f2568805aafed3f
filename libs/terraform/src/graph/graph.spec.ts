import { readable, stateText } from '../../../../test/support/state-files.js';
import { stateFixture } from '../../../../test/support/states.js';
import { reportedCycle } from './engine-cycle.js';
import { impactOf } from './impact.js';
import { ResourceGraph } from './resource-graph.js';
import { viewGraph, type ViewOptions } from './view.js';

const graphOf = (objects: Record<string, object | object[]>) =>
  ResourceGraph.of(readable(stateText(objects)));
const fixture = (name: string) => ResourceGraph.of(readable(stateFixture(name)));
const on = (...dependencies: string[]) => ({ dependencies });
const arrows = (graph: ResourceGraph, options: Partial<ViewOptions> = {}) =>
  viewGraph(graph, { reduced: true, ...options }).edges.map(
    ({ from, to }) => `${from} > ${to.replace(/\[".*/, '')}`,
  );
const sequence = (graph: ResourceGraph, selected: number[]) =>
  impactOf(graph, selected)
    .flatMap(({ address, createStep, destroyStep }) => [
      { step: createStep, text: `+${address}` },
      { step: destroyStep, text: `-${address}` },
    ])
    .filter(({ step }) => step !== undefined)
    .sort((a, b) => a.step! - b.step!)
    .map(({ text }) => text)
    .join(' ');

describe('the resource graph', () => {
  const layers = graphOf({
    'x.a[0]': {},
    'x.a[1]': {},
    'x.b': on('x.a'),
    'x.c': on('x.a', 'x.b', 'x.gone'),
    'x.d': {},
  });

  it('goes through one group for many instances, drops implied edges and lists dangling ones', () => {
    expect(arrows(layers)).toEqual([
      ...['x.a[0] > provider', 'x.a[1] > provider', 'x.b > x.a[*]', 'x.c > x.b', 'x.d > provider'],
      ...['x.a[*] > x.a[0]', 'x.a[*] > x.a[1]'],
    ]);
    expect(arrows(layers, { reduced: false })).toContain('x.c > x.a[*]');
    expect(layers.dangling).toEqual([{ from: 'x.c', dependency: 'x.gone' }]);
  });

  it('shows the surroundings of a target', () => {
    const ids = (depth?: number) =>
      viewGraph(layers, { around: [0], depth, reduced: true }).nodes.flatMap((node) => node.address ?? []);
    expect(ids()).toEqual(['x.a[0]', 'x.b', 'x.c']);
    expect(ids(1)).toEqual(['x.a[0]', 'x.b']);
  });

  it.each([
    ['tofu-1.11-provider-for-each', ['random.by["a"]', 'random.by["b"]']],
    [
      'terraform-1.15-rich-clean',
      ['null', 'random.second', 'random', 'terraform', 'module.legacy.null.inner'],
    ],
  ])('has a node for each provider configuration of %s', (name, providers) => {
    const { nodes } = viewGraph(fixture(name), { reduced: true });
    expect(nodes.filter((node) => node.kind === 'provider').map((node) => node.label)).toEqual(
      providers.map((provider) => `provider ${provider}`),
    );
  });

  it('follows a legacy dependency on a whole module', () => {
    const graph = fixture('terraform-0.11-v3-tainted-deposed');
    expect(impactOf(graph, [graph.objects.length - 1]).map((object) => object.address)).toEqual([
      'module.outer.module.inner.null_resource.leaf[1]',
      'null_resource.tainted',
    ]);
  });
});

describe('cycles', () => {
  it('draws a real cyclic state, and refuses to order it', () => {
    const graph = fixture('terraform-1.15-dependency-cycle');
    const { cycles, edges } = viewGraph(graph, { reduced: true });
    expect(cycles).toEqual([{ members: ['terraform_data.a', 'terraform_data.b[1]'], others: [] }]);
    expect(edges).toContainEqual({ from: 'terraform_data.b[1]', to: 'terraform_data.a' });
    expect(() => impactOf(graph, [1])).toThrow('terraform_data.a -> terraform_data.b[1] -> terraform_data.a');
  });

  it('finds a self-reference that appears only after expansion, and orders what it does not touch', () => {
    const graph = graphOf({ 'x.a[0]': {}, 'x.a[1]': on('x.a'), 'x.b': {} });
    expect(graph.cycles.map((cycle) => graph.describe(cycle).members)).toEqual([['x.a[1]']]);
    expect(sequence(graph, [2])).toBe('-x.b +x.b');
  });

  it("reads the engine's report of one", () => {
    expect(reportedCycle('Cycle: x.a["b, \\"c"] (destroy), local.x (expand)')).toEqual([
      'x.a["b, \\"c"] (destroy)',
      'local.x (expand)',
    ]);
    expect(reportedCycle('Invalid reference')).toBeUndefined();
  });
});

describe('impact', () => {
  it('destroys dependants first and creates them last', () => {
    expect(sequence(graphOf({ 'x.b': on('x.a'), 'x.a': {}, 'x.other': {} }), [1])).toBe(
      '-x.b -x.a +x.a +x.b',
    );
  });

  it('forces create-before-destroy on dependencies, not on dependants', () => {
    const graph = graphOf({
      'x.a': {},
      'x.b': { ...on('x.a'), create_before_destroy: true },
      'x.c': on('x.b'),
    });
    expect(sequence(graph, [0])).toBe('-x.c +x.a +x.b +x.c -x.b -x.a');
  });

  it('only reads data sources, and only destroys deposed objects', () => {
    const graph = graphOf({
      'x.a': {},
      'data.x.b': on('x.a'),
      'x.c': [on('x.a'), { ...on('x.a'), deposed: '00000001' }],
    });
    expect(impactOf(graph, [0]).map((object) => object.effect)).toEqual([
      'replace',
      'read',
      'unknown',
      'destroy',
    ]);
    expect(sequence(graph, [0])).toBe('-x.c -x.c -x.a +x.a +data.x.b +x.c');
  });
});

describe('large states', () => {
  const many = (count: number, entry: (n: number) => [string, object]) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));

  it('handles a chain 50,000 deep', () => {
    const graph = graphOf(many(50_000, (n) => [`x.n${n}`, n > 0 ? on(`x.n${n - 1}`) : {}]));
    expect(impactOf(graph, [0]).at(-1)).toMatchObject({
      address: 'x.n49999',
      destroyStep: 1,
      createStep: 100_000,
    });
    expect(viewGraph(graph, { reduced: true }).edges).toHaveLength(50_000);
  });

  it('needs no edge for each pair of 2,000 × 2,000 instances', () => {
    const graph = graphOf({
      ...many(2000, (n) => [`x.a[${n}]`, {}]),
      ...many(2000, (n) => [`x.b[${n}]`, on('x.a')]),
    });
    expect(viewGraph(graph, { reduced: true }).edges).toHaveLength(6000);
    expect(impactOf(graph, [7])).toHaveLength(2001);
  });
});
