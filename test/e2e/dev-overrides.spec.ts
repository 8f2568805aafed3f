import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ledger, describeEachEngine, providerMirrors, tempDir } from '../support/index.js';
import { latestRun } from '../support/recorded-runs.js';

const MAIN = 'resource "random_id" "a" { byte_length = 4 }';
/** These tests replace the settings that keep `init` offline. */
const NO_REGISTRY = { TF_CLI_ARGS_init: `-plugin-dir=${providerMirrors()[0]}` };

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

/** The real provider, behind a script that leaves a mark when it is started. */
function localBuild(): string {
  const mirror = join(providerMirrors()[0]!, 'registry.terraform.io/hashicorp/random');
  const program = readdirSync(mirror, { recursive: true, encoding: 'utf8' }).find((name) =>
    name.includes('terraform-provider-'),
  )!;
  const build = tempDir('build');
  const script = `#!/bin/sh\necho started >> ${build}/mark\nexec ${join(mirror, program)}\n`;
  writeFileSync(join(build, 'terraform-provider-random'), script, { mode: 0o755 });
  return build;
}

const hcl = (source: string, build: string) =>
  `provider_installation {\n  dev_overrides { # not } yet\n    "${source}" = "${build}"\n  }\n}\n`;
const json = (source: string, build: string) =>
  JSON.stringify({ provider_installation: { dev_overrides: { [source]: build }, direct: [{}] } });

const PLACES = [
  { file: '.terraform.d/dev.tfrc', readBy: ['terraform', 'tofu'] },
  {
    file: '.terraform.d/dev.tfrc.json',
    readBy: ['terraform', 'tofu'],
    text: json,
    source: 'HashiCorp/Random',
  },
  {
    file: 'old-name',
    env: (home: string) => ({ TERRAFORM_CONFIG: join(home, 'old-name') }),
    readBy: ['terraform', 'tofu'],
  },
  {
    file: 'xdg/opentofu/tofurc',
    env: (home: string) => ({ XDG_CONFIG_HOME: join(home, 'xdg') }),
    readBy: ['tofu'],
  },
  { file: '.tofurc', readBy: ['tofu'] },
  { file: '.terraformrc', source: 'registry.terraform.io/hashicorp/random', readBy: ['terraform'] },
];

describeEachEngine('a provider under dev_overrides', (engine) => {
  it('runs, untapped, from the places that this engine reads and from no other', async () => {
    const workspace = ledger.workspace(engine, `${engine}/places`, { 'main.tf': MAIN });
    await workspace.init();
    for (const { file, readBy, text = hcl, source = 'hashicorp/random', ...place } of PLACES) {
      const [home, build] = [tempDir('home'), localBuild()];
      mkdirSync(dirname(join(home, file)), { recursive: true });
      writeFileSync(join(home, file), text(source, build));
      const env = { HOME: home, TF_CLI_CONFIG_FILE: undefined, ...NO_REGISTRY, ...place.env?.(home) };
      const startsBuild = async (run: Promise<unknown>) => {
        await run;
        const started = readdirSync(build).includes('mark');
        rmSync(join(build, 'mark'), { force: true });
        return started;
      };
      const expected = readBy.includes(engine);
      expect([file, await startsBuild(workspace.run(['validate'], { env }))]).toEqual([file, expected]);
      const plan = ledger.cliIn(workspace).run(['plan'], { env });
      expect([file, await startsBuild(plan)]).toEqual([file, expected]);
      expect([file, (await plan).stderr.includes('random are not recorded')]).toEqual([file, expected]);
    }
  });

  it('makes all its reads in a quick plan', async () => {
    const files = { 'main.tf': `${MAIN}\nresource "null_resource" "b" {}` };
    const workspace = ledger.workspace(engine, `${engine}/quick`, files);
    await workspace.init();
    await workspace.apply();
    workspace.write({ 'dev.tfrc': hcl('hashicorp/random', localBuild()) });
    const env = { TF_CLI_CONFIG_FILE: workspace.path('dev.tfrc'), ...NO_REGISTRY };
    const { stdout, stderr } = await ledger.cliIn(workspace).run(['plan', '--quick'], { env });
    expect(stdout.match(/\S+(?=: Refreshing state)/g)).toEqual(['random_id.a']);
    expect(stderr).toContain('did not read 1 of 2 objects');
  });

  it('needs no init for its locked version', async () => {
    const state = `${engine}/relative`;
    const workspace = ledger.workspace(engine, state, { 'main.tf': MAIN });
    await workspace.init();
    const lockFile = workspace.read('.terraform.lock.hcl');
    rmSync(workspace.path('.terraform/providers'), { recursive: true });
    workspace.write({
      'versions.tf': 'terraform {\n required_providers {\n random = { version = "> 99" }\n }\n}',
    });
    const [cwd, build] = [tempDir('typed'), localBuild()];
    writeFileSync(join(cwd, 'dev.tfrc'), hcl('hashicorp/random', build));
    const options = { cwd, env: { TF_CLI_CONFIG_FILE: 'dev.tfrc', ...NO_REGISTRY } };
    await workspace.run([`-chdir=${workspace.dir}`, 'plan'], options);
    rmSync(join(build, 'mark'));

    const { stderr } = await ledger
      .cliIn(workspace)
      .run([`-chdir=${workspace.dir}`, 'apply', '--yes'], options);
    expect(stderr).not.toContain(`Running ${engine} init`);
    expect(readFileSync(join(build, 'mark'), 'utf8')).toContain('started');
    expect(workspace.read('.terraform.lock.hcl')).toBe(lockFile);
    const { jobs } = await ledger.api(`/runs/${(await latestRun(ledger, state)).id}`);
    expect(jobs[0].providers).toEqual([]);
  });
});
