import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, delimiter, dirname, join } from 'node:path';
import {
  describeEachEngine,
  describeWithTools,
  ENGINES,
  HTTP_BACKEND,
  isolatedLedgerEnv,
  Ledger,
  onCleanup,
  Program,
  requireTool,
  STAND_IN_PATH,
  standInFolder,
  tempDir,
  waitFor,
  Workspace,
  type Env,
} from '../support/index.js';

const MAIN = `resource "terraform_data" "a" { input = "one" }\noutput "a" { value = terraform_data.a.output }\n`;

function folderWith(files: Record<string, string>): string {
  const folder = tempDir('bin');
  for (const [name, body] of Object.entries(files))
    writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return folder;
}

/** Only these folders, and the programs that scripts need: an engine that the machine has must not be found. */
function pathOf(...folders: string[]): string {
  const basics = tempDir('bin');
  symlinkSync(process.execPath, join(basics, 'node'));
  for (const name of ['sleep', 'mkfifo', 'rm']) symlinkSync(requireTool(name), join(basics, name));
  return [...folders, basics].join(delimiter);
}

function standIn(workspace: Workspace, env: Env = {}): Program {
  return new Program([join(standInFolder('tfledger-engine'), 'tfledger-engine')], {
    cwd: workspace.dir,
    env: { ...workspace.env, TFLEDGER_ENGINE: workspace.enginePath, ...env },
  });
}

describeEachEngine('tfledger-engine', (engine) => {
  it('hands on all that it does not record, with no ledger', async () => {
    const workspace = new Workspace(engine, { files: { 'main.tf': MAIN } });
    await workspace.apply();
    const ledgerEnv = isolatedLedgerEnv();
    const ours = standIn(workspace, { TFLEDGER_DATA: ledgerEnv.TFLEDGER_DATA });
    const lines = [
      ['-version'],
      ['plan', '-help'],
      ['-no-color', 'apply'],
      ['output', '--json'],
      ['state', 'show', 'a.b'],
      ['console'],
    ];
    for (const args of lines) {
      const input = 'upper(terraform_data.a.output)\n';
      const [expected, actual] = [
        await workspace.attempt(args, { input }),
        await ours.attempt(args, { input }),
      ];
      expect({ args, ...actual, output: '' }).toEqual({ args, ...expected, output: '' });
    }
    expect(existsSync(ledgerEnv.TFLEDGER_DATA!)).toBe(false);
  });

  it('records a hosted state, with every argument left to the engine', async () => {
    const ledger = await Ledger.start();
    const files = { 'main.tf': HTTP_BACKEND + MAIN, 'tfledger.yaml': 'state: app\n' };
    const workspace = new Workspace(engine, { files });
    const folder = standInFolder(engine);
    const env = { ...workspace.env, ...ledger.cli.env, PATH: pathOf(folder, dirname(workspace.enginePath)) };
    const linked = new Program([join(folder, engine)], { cwd: dirname(workspace.dir), env });
    const chdir = `-chdir=${basename(workspace.dir)}`;

    await linked.run([chdir, 'init']);
    const plan = await linked.attempt([chdir, 'plan', '--out', 'saved', '--detailed-exitcode']);
    expect(plan).toMatchObject({ code: 2, stdout: expect.stringContaining(`\n    ${engine} apply saved\n`) });
    const refused = await linked.attempt([chdir, 'apply', '--yes']);
    expect(refused).toMatchObject({ code: 1, output: expect.stringMatching(/not defined: -yes/) });
    const { stdout } = await linked.run([chdir, 'apply', '--json', 'saved']);
    expect(JSON.parse(stdout.split('\n')[0]!)).toMatchObject({ type: 'version' });

    expect((await linked.run([chdir, 'output', '-raw', 'a'])).stdout).toBe('one');
    expect(await ledger.cli.json(['runs', '--state', 'app'])).toContainEqual(
      expect.objectContaining({
        status: 'succeeded',
        versions: [1],
        engine: expect.objectContaining({ name: engine }),
      }),
    );
  });
});

describeWithTools([...ENGINES], 'the engine behind tfledger-engine', () => {
  const real = () => dirname(requireTool('terraform'));
  const version = (program: string, PATH: string, env: Env = {}, cwd = tempDir('empty')) =>
    new Program([program], { cwd, env: { PATH, CHECKPOINT_DISABLE: '1', ...env } }).attempt(['version']);

  it('follows the name that it is called by, then TFLEDGER_ENGINE, then the lock file', async () => {
    const links = standInFolder('terraform', 'tofu', 'tfledger-engine');
    const [PATH, own] = [pathOf(links, real()), join(links, 'tfledger-engine')];
    expect((await version(join(links, 'tofu'), PATH, { TFLEDGER_ENGINE: 'terraform' })).stdout).toMatch(
      /^OpenTofu/,
    );
    expect((await version(own, PATH, { TFLEDGER_ENGINE: 'tofu' })).stdout).toMatch(/^OpenTofu/);
    expect((await version(own, PATH, { TFLEDGER_ENGINE: 'tfledger-engine' })).stdout).toMatch(/^Terraform/);
    const workspace = new Workspace('tofu', { files: { 'main.tf': 'resource "random_pet" "a" {}' } });
    await workspace.init();
    expect((await version(own, PATH, {}, workspace.dir)).stdout).toMatch(/^OpenTofu/);
  });

  it('is never tfledger-engine, behind a link, a shim or a wrapper that calls it back', async () => {
    const links = standInFolder('terraform');
    const shim = folderWith({ terraform: `exec node '${STAND_IN_PATH}' "$@"` });
    const wrapper = folderWith({ terraform: 'exec "$BACK" "$@"' });
    const env = { BACK: join(links, 'terraform') };
    const PATH = pathOf(links, shim, wrapper, real());
    expect((await version(env.BACK, PATH, env)).stdout).toMatch(/^Terraform v/);
    expect(await version(env.BACK, pathOf(links, shim), env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('There is no terraform on PATH'),
    });
    expect(await version(env.BACK, pathOf(links, wrapper), env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('keeps calling tfledger-engine back'),
    });

    const ledger = await Ledger.start();
    const workspace = ledger.workspace('terraform', 'app', { 'main.tf': MAIN });
    const cli = ledger.cliIn(workspace).with({ env: { ...env, PATH, TFLEDGER_ENGINE: undefined } });
    await cli.run(['apply', '-auto-approve']);
    expect(await cli.json(['runs'])).toMatchObject([{ status: 'succeeded', versions: [1] }]);
  });

  it('gets each signal once, and ends tfledger-engine as it ends', async () => {
    const log = join(tempDir('signals'), 'log');
    const counting = `
      const note = (text) => require('node:fs').appendFileSync(${JSON.stringify(log)}, text + ' ');
      for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => note(name));
      console.log('ready', process.pid);
      setInterval(() => {}, 1000);`;
    const folder = folderWith({ terraform: 'exec node -e "$COUNTING"' });
    const ours = new Program([join(standInFolder('terraform'), 'terraform')], {
      env: { PATH: pathOf(folder), COUNTING: counting },
    });
    const running = ours.spawn(['console']);
    await running.waitForOutput(/ready/);
    const seen = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split(' ') : []);
    // One for the process alone follows each for the group, and so comes after any repeat of that.
    const signals = [
      [-running.pid, 'SIGINT'],
      [running.pid, 'SIGTERM'],
      [-running.pid, 'SIGTERM'],
      [running.pid, 'SIGINT'],
    ] as const;
    for (const [index, [pid, name]] of signals.entries()) {
      await new Promise((resolve) => setTimeout(resolve, 300));
      process.kill(pid, name);
      await waitFor(name, () => seen().length > index);
    }
    running.child.kill('SIGHUP');
    expect(await running.finished).toMatchObject({ code: null, signal: 'SIGHUP' });
    expect(seen()).toEqual(signals.map(([, name]) => name));

    // Its output closes only when the engine has gone too.
    const killed = ours.spawn(['console']);
    await killed.waitForOutput(/ready/);
    await killed.kill();
    expect((await killed.finished).signal).toBe('SIGKILL');
  });

  it("never gets the ledger's token for another server", async () => {
    const ledger = await Ledger.start();
    const credentials: (string | undefined)[] = [];
    const other = createServer((request, response) => {
      credentials.push(request.headers.authorization);
      response.writeHead(404).end();
    });
    await new Promise<void>((resolve) => other.listen(0, '127.0.0.1', resolve));
    onCleanup(() => other.close().closeAllConnections());
    const address = `http://127.0.0.1:${(other.address() as any).port}/state/app`;
    const files = { 'main.tf': HTTP_BACKEND, 'other.hcl': `address = "${address}"\n` };
    const ours = standIn(new Workspace('terraform', { files }), { ...ledger.cli.env, TFLEDGER_STATE: 'app' });
    await ours.run(['init', '-backend-config', 'other.hcl']);
    await ours.run(['init', '-reconfigure', `-backend-config=address=${address}`]);
    await ours.run(['state', 'pull']);
    const computed = `locals { address = "${address}" }\nterraform {\n backend "http" { address = local.address }\n}`;
    const tofu = new Workspace('tofu', { files: { 'main.tf': computed } });
    await standIn(tofu, { ...ledger.cli.env, TFLEDGER_STATE: 'app' }).run(['init']);
    expect(new Set(credentials)).toEqual(new Set([undefined]));
  });

  it('runs side by side on a new ledger with no server', async () => {
    const env = isolatedLedgerEnv();
    const states = ['a', 'b', 'c'];
    const outputs = states.map(async (state) => {
      const workspace = new Workspace('terraform', {
        files: { 'main.tf': HTTP_BACKEND + MAIN.replace('one', state) },
      });
      const ours = standIn(workspace, { ...env, TFLEDGER_MASTER_KEY: undefined, TFLEDGER_STATE: state });
      await ours.run(['init']);
      await ours.run(['apply', '-auto-approve']);
      return (await ours.run(['output', '-raw', 'a'])).stdout;
    });
    expect(await Promise.all(outputs)).toEqual(states);
  });
});
