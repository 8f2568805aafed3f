// Each way of installing, outside the checkout. Each may compile better-sqlite3, which takes minutes.
import { join } from 'node:path';
import {
  backendEnv,
  describeWithTools,
  HTTP_BACKEND,
  isolatedLedgerEnv,
  Program,
  PROJECT_ROOT,
  tempDir,
  Workspace,
} from '../support/index.js';

const INSTALL_TIMEOUT_MS = 1_200_000;

// npm needs the user's own settings, but not those that `npm run` adds for this checkout.
const userEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/.test(name)));
const npmIn = (cwd: string) => new Program(['npm'], { cwd, env: userEnv });

/** A repository of the last commit, with nothing built or installed. */
async function freshClone(): Promise<string> {
  const clone = tempDir('clone');
  await new Program(['git'], { env: userEnv }).run(['clone', '--quiet', PROJECT_ROOT, clone]);
  return clone;
}

async function expectToTakeAnApply(serve: Program): Promise<void> {
  const env = isolatedLedgerEnv();
  const server = serve.spawn(['--port', '0'], { env });
  const [, url] = await server.waitForOutput(/^tfledger is listening on (\S+)\n/m);
  const workspace = new Workspace('terraform', {
    files: { 'main.tf': `${HTTP_BACKEND}resource "random_pet" "a" {}` },
    env: backendEnv(`${url}/state/first`, env.TFLEDGER_ADMIN_TOKEN!),
  });
  await workspace.init();
  await workspace.apply();

  const headers = { authorization: `Bearer ${env.TFLEDGER_ADMIN_TOKEN}` };
  const response = await fetch(`${url}/api/v1/states/first/resources`, { headers });
  expect(await response.json()).toMatchObject({ items: [{ address: 'random_pet.a' }] });
}

async function expectToStandIn(program: string): Promise<void> {
  const workspace = new Workspace('terraform');
  const standIn = new Program([program], {
    env: { ...workspace.env, TFLEDGER_ENGINE: workspace.enginePath },
  });
  expect((await standIn.run(['version'])).stdout).toBe((await workspace.run(['version'])).stdout);
}

describeWithTools(['terraform', 'git'], 'tfledger takes a real apply when installed', () => {
  jest.setTimeout(INSTALL_TIMEOUT_MS);

  it('by `npm ci && npm start` in a fresh clone', async () => {
    const clone = await freshClone();
    await npmIn(clone).run(['ci']);
    await expectToTakeAnApply(new Program(['npm', 'start', '--'], { cwd: clone }));
  });

  it('from `npm pack`, into a project that can then import the client', async () => {
    const project = tempDir('project');
    const { stdout } = await npmIn(await freshClone()).run(['pack', '--pack-destination', project]);
    await npmIn(project).run(['init', '--yes']);
    await npmIn(project).run(['install', `./${stdout.trim().split('\n').at(-1)}`]);
    await expectToTakeAnApply(new Program([join(project, 'node_modules/.bin/tfledger'), 'serve']));
    await expectToStandIn(join(project, 'node_modules/.bin/tfledger-engine'));

    const script = 'console.log(Object.keys(await import("tfledger")).join())';
    const imported = await new Program([process.execPath], { cwd: project }).run([
      '--input-type=module',
      '-e',
      script,
    ]);
    expect(imported.stdout).toContain('LedgerClient');
  });

  it('globally, from a git URL', async () => {
    const prefix = tempDir('global');
    const url = `git+file://${await freshClone()}`;
    await npmIn(prefix).run(['install', '--global', '--install-links', '--prefix', prefix, url]);
    await expectToTakeAnApply(new Program([join(prefix, 'bin/tfledger'), 'serve']));
    await expectToStandIn(join(prefix, 'bin/tfledger-engine'));
  });
});
