import { chmodSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  CLI_PATH,
  describeEachEngine,
  describeWithTools,
  Ledger,
  Program,
  RestApi,
  restapiRequirement,
  tempDir,
} from '../support/index.js';
import { callsOf, latestRun } from '../support/recorded-runs.js';
import { restObject, RuledStack } from '../support/rules-workload.js';
import { CTRL_C, inTerminal } from '../support/terminal.js';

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

describeWithTools(['terraform', 'bash', 'python3'], 'a cancel behind a script', () => {
  async function behind(script: string) {
    const stack = await RuledStack.start(ledger, 'terraform', restObject('a', 'n = 1'), '');
    const program = join(tempDir('bin'), 'terraform');
    writeFileSync(program, script.replaceAll('ENGINE', stack.workspace.enginePath), { mode: 0o755 });
    return { stack, cli: stack.cli.with({ env: { TFLEDGER_ENGINE: program } }) };
  }

  async function expectSaved(stack: RuledStack) {
    expect((await stack.stored('a')).attributes.id).toBe('a');
    expect(await latestRun(ledger, stack.state)).toMatchObject({ holdsLock: false, needsRecovery: false });
  }

  it('changes nothing if it comes before the script has started the engine', async () => {
    const { stack, cli } = await behind(`#!/usr/bin/env bash
      set -e; trap : INT; echo "Using terraform" >/dev/stderr
      if [ "$1" = apply ]; then echo waiting; until [ -e go ]; do sleep 0.05; done; fi
      exec ENGINE "$@"`);
    const apply = cli.spawn(['apply', '-auto-approve']);
    await apply.waitForOutput(/^waiting$/m);
    apply.child.kill('SIGTERM');
    apply.child.kill('SIGINT');
    await apply.waitForOutput(/Still waiting/);
    stack.workspace.write({ go: '' });
    expect((await apply.finished).code).not.toBe(0);
    expect(stack.api.objects.size).toBe(0);
  });

  it('reaches the engine and not the loop that reads its output', async () => {
    const { stack, cli } = await behind(`#!/usr/bin/env bash
      set -o pipefail; ENGINE "$@" | while IFS= read -r line; do printf '%s\\n' "$line"; done`);
    const hold = stack.api.hold({ method: 'POST', afterEffect: true });
    const apply = cli.spawn(['apply', '-auto-approve']);
    await hold.reached;
    apply.child.kill('SIGTERM');
    await apply.waitForOutput(/Stopping operation/);
    hold.release();
    await apply.finished;
    await expectSaved(stack);
  });

  it('waits for the engine when Ctrl-C has killed the script', async () => {
    const { stack, cli } = await behind(`#!${process.execPath}
      require('child_process').spawn('ENGINE', process.argv.slice(2), { stdio: 'inherit' }).on('exit', process.exit);`);
    const hold = stack.api.hold({ method: 'POST', afterEffect: true });
    const shell = new Program(['env'], { cwd: stack.workspace.dir, env: cli.env });
    const { command, type } = inTerminal(shell, [process.execPath, CLI_PATH, 'apply', '-auto-approve']);
    await hold.reached;
    await type(/Creating/, CTRL_C);
    // Long after a child's output would have been given up.
    await command.waitForOutput(/Still creating/);
    hold.release();
    expect((await command.finished).output).not.toContain('was killed');
    await expectSaved(stack);
  });
});
