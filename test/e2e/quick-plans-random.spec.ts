// The expected plan is the plain engine's, and the expected dependencies are the generator's own.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { Random } from '../fuzz/random.js';
import { describeEachEngine, Ledger, type Workspace } from '../support/index.js';
import { RandomGraph } from '../support/random-graph.js';
import { RuledStack } from '../support/rules-workload.js';

const SEEDS = Number(process.env.TFLEDGER_TEST_SEEDS ?? (process.env.TFLEDGER_TEST_FULL ? 10 : 2));
const [SIZE, ROUNDS] = [12, 3];
const { nodeOf } = RandomGraph;

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

async function changesIn(workspace: Workspace, file: string): Promise<Record<string, any>> {
  const { resource_changes: changes } = JSON.parse((await workspace.run(['show', '-json', file])).stdout);
  return Object.fromEntries(changes.map(({ address, change }: any) => [address, change]));
}

function dependenciesOf(nodes: string[], edges: [string, string][]): Set<string> {
  const reached = new Set(edges.filter(([from]) => nodes.includes(from)).map(([, to]) => to));
  for (const node of reached) for (const [from, to] of edges) if (from === node) reached.add(to);
  return reached;
}

/** It deletes only files, since the restapi provider does not report an object as gone. */
function changeOutside({ api, workspace }: RuledStack, random: Random): void {
  for (const id of [...api.objects.keys()].sort()) {
    if (random.oneIn(4)) api.objects.get(id)![random.pick(['zone', 'value'])] = `z${random.below(100)}`;
  }
  for (const file of readdirSync(workspace.path('out')).sort())
    if (random.oneIn(3)) rmSync(workspace.path(`out/${file}`));
}

describeEachEngine('a quick plan of a random graph', (engine) => {
  const seen = { unread: 0, missed: 0, repeated: 0 };

  it.each(Array.from({ length: SEEDS }, (_, index) => index + 1))(
    'equals the full plan in what it touches: seed %i',
    async (seed) => {
      const random = new Random(`quick ${engine} ${seed}`);
      const graph = new RandomGraph(random, engine, SIZE);
      const stack = await RuledStack.start(ledger, engine, '', 'quick: true');
      const { api, cli, workspace } = stack;
      workspace.write(graph.files);
      mkdirSync(workspace.path('out'));
      await workspace.init();
      await workspace.apply();

      for (let round = 0; round < ROUNDS; round++) {
        changeOutside(stack, random);
        const oldEdges = graph.edges;
        const edit = graph.edit();
        workspace.write(graph.files);
        await workspace.run(['get']);
        await workspace.run(['plan', '-out=full.plan']);
        api.requests.length = 0;
        const { stdout, stderr } = await cli.run(['plan', '-out=quick.plan']);
        const read = new Set(api.requestsOf('GET').map(({ path }) => path.split('/').at(-1)));
        const [full, quick] = [
          await changesIn(workspace, 'full.plan'),
          await changesIn(workspace, 'quick.plan'),
        ];

        const addresses = Object.keys({ ...full, ...quick }).filter(
          (address) => !address.startsWith('terraform_data'),
        );
        const isEdited = (address: string) =>
          nodeOf(address) === edit.node && (edit.instance === undefined || /\[("k)?2"?\]/.test(address));
        const isChanged = (address: string) => quick[address] && quick[address].actions[0] !== 'no-op';
        const touched = addresses.filter((address) => isEdited(address) || isChanged(address));
        const needed = dependenciesOf(touched.map(nodeOf), [...graph.edges, ...oldEdges]);
        const compared = addresses.filter(
          (address) => touched.includes(address) || needed.has(nodeOf(address)),
        );
        const part = (plan: Record<string, any>) => ({
          round,
          edit,
          changes: compared.map((one) => [one, plan[one]]),
        });
        expect(part(quick)).toEqual(part(full));
        expect(stdout.match(/^(Plan: |No changes\.)/gm)).toHaveLength(1);
        expect(stderr).not.toContain('reads every object');

        const unread = [...api.objects.keys()].filter((id) => !read.has(id));
        seen.unread += unread.length;
        seen.missed += addresses.filter((one) => !isChanged(one) && full[one]?.actions[0] !== 'no-op').length;
        seen.repeated += Number(stderr.includes('Planning again'));
        await cli.run(['apply', 'quick.plan']);
      }
    },
  );

  it('met skipped reads, drift that they hid, and stale reads in those seeds', () => {
    expect(Object.entries(seen).filter(([, count]) => count === 0)).toEqual([]);
  });
});
