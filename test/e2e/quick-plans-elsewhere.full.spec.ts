import { APPLY, blockOf, BLOCKS } from '../support/cloud.js';
import {
  describeEachEngine,
  describeWithTools,
  Ledger,
  RestApi,
  restapiRequirement,
  Workspace,
  type Program,
} from '../support/index.js';
import { OTHER_BACKENDS } from '../support/other-backends.js';
import { site } from '../support/quick-site.js';
import { EMPTY_STORES } from '../support/stores.js';
import { Stack } from '../support/terragrunt.js';

const QUICK = { 'tfledger.yaml': 'quick: true' };

/** An edit must take up the outside change that it rests on, and leave the others unread. */
async function expectQuickApply(files: Workspace, command: Program): Promise<void> {
  const api = await RestApi.start();
  files.write({ 'provider.tf': restapiRequirement() + api.provider(), 'main.tf': site(1) });
  await command.run(APPLY);
  api.objects.get('net')!.zone = 'moved-by-hand';
  api.objects.get('other')!.port = 22;
  api.requests.length = 0;
  files.write({ 'main.tf': site(2) });
  expect((await command.run(APPLY)).output).toContain('did not read 2 of 4 objects');
  expect(api.objects.get('app')).toMatchObject({ size: 2, zone: 'moved-by-hand' });
  expect(api.requests.filter(({ path }) => path.endsWith('other'))).toEqual([]);
}

for (const release of ['terraform-1.9.8', 'tofu-1.9.1'] as const) {
  describeWithTools([release], `a quick plan with ${release}`, () => {
    it('reads only what the edit rests on', async () => {
      const ledger = await Ledger.start();
      const workspace = ledger.workspace(release, 'app', QUICK);
      await expectQuickApply(workspace, ledger.cliIn(workspace));
    });
  });
}

describeEachEngine(
  'a quick plan reads only what the edit rests on',
  (engine) => {
    it.each(['s3 with lock files', 'pg'] as const)('on the backend %s', async (name) => {
      const [ledger, backend] = await Promise.all([Ledger.start(), OTHER_BACKENDS[name].start()]);
      const files = { ...QUICK, 'backend.tf': await backend.block('pay') };
      const workspace = new Workspace(engine, { files, env: backend.env });
      await expectQuickApply(workspace, ledger.cliIn(workspace).with({ env: { TFLEDGER_STATE: 'pay' } }));
    });

    it.each(BLOCKS)('in a workspace (%s) that PostgreSQL holds', async (block) => {
      const ledger = await Ledger.start({ TFLEDGER_STORE: await EMPTY_STORES.PostgreSQL() });
      const files = { ...QUICK, 'backend.tf': blockOf(block, 'acme', 'name = "app"') };
      const workspace = new Workspace(engine, { files });
      await expectQuickApply(workspace, ledger.cliIn(workspace));
    });

    it('under Terragrunt', async () => {
      const files = {
        ...QUICK,
        'terragrunt.hcl': '',
        'backend.tf': blockOf('remote', 'acme', 'name = "app"'),
      };
      const stack = new Stack(engine, await Ledger.start(), files);
      await expectQuickApply(stack.files, stack.recorded);
    });
  },
  ['moto_server', 'postgres', 'terragrunt'],
);
