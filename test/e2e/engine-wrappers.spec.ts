import { chmodSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeEachEngine, Ledger, RestApi, restapiRequirement, tempDir } from '../support/index.js';
import { callsOf, latestRun } from '../support/recorded-runs.js';

/** Keeps signals to itself, turns exit code 2 into 0, and copies the output to the job's later steps. */
const wrapper = (engine: string, lagMs: number) => `#!${process.execPath}
const engine = require('child_process').spawn(${engine}, process.argv.slice(2), { stdio: ['inherit', 'pipe', 'inherit'] });
engine.stdout.on('data', (chunk) => {
  require('fs').appendFileSync(process.env.GITHUB_OUTPUT, chunk);
  setTimeout(() => process.stdout.write(chunk), ${lagMs});
});
engine.on('close', (code) => (process.exitCode = code === 0 || code === 2 ? 0 : 1));
`;

let ledger: Ledger;
beforeAll(async () => void (ledger = await Ledger.start()));

describeEachEngine('an engine behind a wrapper', (engine) => {
  const variable = `${engine.toUpperCase()}_CLI_PATH`;

  describe.each(['the setup action', 'an unknown one'])('that is %s', (kind) => {
    const isKnown = kind === 'the setup action';

    async function setUp(name: string, resources: string) {
      const [api, bin, state] = [await RestApi.start(), tempDir('bin'), `${engine}/${isKnown}/${name}`];
      const workspace = ledger.workspace(engine, state, {
        'main.tf': `${restapiRequirement()}${api.provider()}${resources}`,
      });
      const real = isKnown
        ? `process.env.${variable} + '/${engine}-bin'`
        : JSON.stringify(workspace.enginePath);
      symlinkSync(workspace.enginePath, join(bin, `${engine}-bin`));
      writeFileSync(join(bin, engine), wrapper(real, 60));
      chmodSync(join(bin, engine), 0o755);
      const env = {
        PATH: `${bin}:${process.env.PATH}`,
        TFLEDGER_ENGINE: engine,
        GITHUB_OUTPUT: workspace.path('step-output'),
        [variable]: bin,
      };
      await workspace.init();
      return { api, state, workspace, cli: ledger.cliIn(workspace).with({ env }) };
    }

    // The plan cannot tell these apart, and the API shows which is which.
    const ALIKE = `resource "terraform_data" "late" {}
      resource "restapi_object" "a" {
        count                   = 6
        path                    = "/things"
        data                    = jsonencode({ index = count.index, late = terraform_data.late.id })
        ignore_server_additions = true
      }`;

    it('names each call rightly, asks before it destroys, and keeps the plan out of the job’s outputs', async () => {
      const { api, cli, state, workspace } = await setUp('approval', ALIKE);
      await cli.run(['apply', '-auto-approve']);
      const creates = await callsOf(ledger, await latestRun(ledger, state), 'create');
      expect(creates.map(({ address }) => address)).toEqual(
        creates.map(({ response }) => `restapi_object.a[${api.objects.get(response.id)!.index}]`),
      );
      expect(creates).toHaveLength(6);

      expect(await cli.attempt(['destroy'])).toMatchObject({
        code: 1,
        stdout: expect.stringContaining('Do you really want to destroy all resources?'),
      });
      expect(api.objects.size).toBe(6);
      expect((await cli.attempt(['plan', '-destroy', '-detailed-exitcode'])).code).toBe(2);
      expect((await cli.attempt(['plan', '-detailed-exitcode'])).code).toBe(0);

      if (isKnown) expect(existsSync(workspace.path('step-output'))).toBe(false);
      else expect(workspace.read('step-output')).toMatch(/^(?![^]*"format_version")[^]*Apply complete/);
    });

    it('saves the change in flight when the job is cancelled', async () => {
      const { api, cli, state } = await setUp('cancel', ALIKE);
      const hold = api.hold({ method: 'POST', times: 1, afterEffect: true });
      const apply = cli.spawn(['apply', '-auto-approve', '-parallelism=1']);
      await hold.reached;
      apply.child.kill('SIGINT');
      await apply.waitForOutput(/Stopping operation/);
      apply.child.kill('SIGTERM');
      hold.release();
      expect((await apply.finished).code).toBe(1);
      expect(await latestRun(ledger, state)).toMatchObject({ status: 'cancelled', needsRecovery: false });
      expect([...api.objects.keys()]).toEqual(['object-1']);
      expect(String(await ledger.readState(state))).toContain('object-1');
    });
  });
});
