import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import {
  compareAddresses,
  parseAddress,
  parseTarget,
  printAddress,
  printModulePath,
  selects,
  type Address,
} from '#terraform';
import { describeEachEngine, Workspace } from '../support/index.js';
import { readable } from '../support/state-files.js';

const TARGETS = process.env.TFLEDGER_TEST_FULL ? 80 : 14;
const KEYS = ['0', '', 'a.b', 'q"]x', 'back\\slash', '${x}', 'new\nline', 'nb\u00a0', '日本😀'];

/** One of each kind of repetition, in a generated order. */
const repetitions = fc
  .uniqueArray(fc.constantFrom(...KEYS), { minLength: 2, maxLength: 2 })
  .map((keys) => `for_each = toset(${JSON.stringify(keys).replaceAll('${', () => '$${')})`)
  .chain((forEach) => fc.shuffledSubarray(['', 'count = 2', forEach], { minLength: 3 }));

/** Nothing depends on anything, so that a target pulls in nothing but what it selects. */
function moduleText([first, second, third]: string[], child?: string): string {
  const calls = Object.entries(child ? { a: first, ab: third } : {});
  return `
    resource "local_file" "x" {
      ${second}
      filename = "made"
      content  = ""
    }
    data "local_file" "x" {
      ${first}
      filename = "main.tf"
    }
    ${calls.map(([name, repetition]) => `module "${name}" {\n${repetition}\nsource = "./${child}"\n}`).join('\n')}`;
}

/** An address cut short at a module, or not, with some of its keys dropped or changed. */
function targetsNear(addresses: Address[]): fc.Arbitrary<string> {
  const change = fc.constantFrom('keep', 'keep', 'keep', 'keep', 'drop', 'drop', 'other');
  return fc
    .tuple(fc.constantFrom(...addresses), fc.nat(3), fc.array(change, { minLength: 3, maxLength: 3 }))
    .map(([address, cut, changes]) => {
      const vary = <Step extends { key?: string | number }>(step: Step, at: number): Step => {
        const other = typeof step.key === 'number' ? String(step.key) : 0;
        return { ...step, key: { keep: step.key, drop: undefined, other }[changes[at]] };
      };
      const module = address.module.map(vary);
      const isModule = cut < module.length;
      return isModule
        ? printModulePath(module.slice(0, cut + 1))
        : printAddress({ ...vary(address, 2), module });
    });
}

describeEachEngine('targets', (engine) => {
  it('select what -target selects, over generated modules and keys', async () => {
    const seed = engine === 'terraform' ? 11 : 12;
    const [root, outer, inner] = fc.sample(repetitions, { seed, numRuns: 3 });
    const workspace = new Workspace(engine, {
      files: {
        'main.tf': moduleText(root, 'outer'),
        'outer/main.tf': moduleText(outer, 'inner'),
        'outer/inner/main.tf': moduleText(inner),
      },
    });
    await workspace.init();
    await workspace.apply();
    const addressesIn = (file: string) =>
      existsSync(workspace.path(file))
        ? readable(readFileSync(workspace.path(file))).entries.map((entry) => entry.address)
        : [];
    const all = addressesIn('terraform.tfstate').map(parseAddress);
    const listed = (await workspace.run(['state', 'list'])).stdout.trimEnd().split('\n');
    expect(all.toSorted(compareAddresses).map(printAddress)).toEqual(listed);

    const sizes = new Set<number>();
    for (const [number, target] of fc.sample(targetsNear(all), { seed, numRuns: TARGETS }).entries()) {
      await workspace.apply(`-target=${target}`, `-state=${number}.tfstate`);
      const ours = all.filter((address) => selects(parseTarget(target), { address, tainted: false }));
      expect([target, ours.map(printAddress)]).toEqual([target, addressesIn(`${number}.tfstate`)]);
      sizes.add(Math.min(ours.length, 2));
    }
    expect(sizes).toEqual(new Set([0, 1, 2]));
  });
});
