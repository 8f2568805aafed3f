import {
  APPLY,
  blockOf,
  BLOCKS,
  namesIn,
  newOrganization,
  Site,
  slowThing,
  thing,
} from '../support/cloud.js';
import { describeWithTools, ENGINES, Ledger } from '../support/index.js';
import { killEverything } from '../support/kills.js';

/** The engine saves when a create ends, at most every 20 seconds. */
const late = (name: string, after = '') => `resource "terraform_data" "${name}" {
  depends_on = [${after}]
  provisioner "local-exec" { command = "sleep 21" }
}\n`;
const MAIN = late('a') + late('b', 'terraform_data.a') + slowThing('c', 'terraform_data.b');

describeWithTools([...ENGINES], 'a long apply', () => {
  it('leaves a snapshot after each interval, from an empty workspace on', async () => {
    const ledger = await Ledger.start();
    const cases = ENGINES.flatMap((engine) => BLOCKS.map((block) => ({ engine, block })));
    const saved = await Promise.all(
      cases.map(async ({ engine, block }) => {
        const org = newOrganization();
        const site = new Site(ledger, engine, {
          'backend.tf': blockOf(block, org, 'name = "app"'),
          'main.tf': MAIN,
        });
        await site.init();
        const running = site.spawn(APPLY);
        await running.waitForOutput(/terraform_data.a: Creation complete/);
        await running.waitForOutput(/terraform_data.b: Creation complete/);
        killEverything(await site.held(running));
        const versions = await ledger.cli.json(['versions', '--state', `${org}/app`]);
        return { engine, block, versions: versions.length, names: namesIn(await site.state()) };
      }),
    );
    expect(saved).toEqual(cases.map((one) => ({ ...one, versions: 2, names: ['a', 'b'] })));
  });
});

for (const release of ['terraform-1.9.8', 'tofu-1.9.1'] as const) {
  describeWithTools([release], release, () => {
    it.each(BLOCKS)('applies through %s, plainly and recorded', async (block) => {
      const files = { 'backend.tf': blockOf(block, 'acme', 'name = "app"'), 'main.tf': thing('a') };
      const site = new Site(await Ledger.start(), release, files);
      await site.init();
      await site.apply();
      site.write({ 'more.tf': thing('b') });
      await site.cli.run(APPLY);
      expect(namesIn(await site.state())).toEqual(['a', 'b']);
    });
  });
}
