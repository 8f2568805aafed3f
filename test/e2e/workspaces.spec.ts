import { rmSync } from 'node:fs';
import {
  APPLY,
  behindProxy,
  blockOf,
  describeEachBlock,
  namesIn,
  newOrganization,
  oneLine,
  Site,
  slowThing,
  thing,
} from '../support/cloud.js';
import { HTTP_BACKEND, Ledger, lockInfo, stateOf } from '../support/index.js';
import { killEverything } from '../support/kills.js';
import { tokensOf } from '../support/reviews.js';

const BIG = '9007199254740993';
const OUTPUTS = `output "big" { value = ${BIG} }
output "hidden" {\nvalue = "CANARY-output"\nsensitive = true\n}
output "workspace" { value = terraform.workspace }\n`;

let ledger: Ledger;
let tokens: Record<'first' | 'second' | 'consumer' | 'viewer', string>;
beforeAll(async () => {
  ledger = await Ledger.start();
  tokens = await tokensOf(ledger, {
    first: 'writer',
    second: 'writer',
    consumer: 'outputs',
    viewer: 'reader',
  });
});

const stored = async (state: string) => JSON.parse((await ledger.readState(state)).toString());
const summaryOf = (state: string) => ledger.api(`/states/${encodeURIComponent(state)}`);

describeEachBlock('a plain engine', (engine, block) => {
  async function named(
    main: string,
    options?: ConstructorParameters<typeof Site>[3],
    org = newOrganization(),
  ) {
    const files = { 'backend.tf': blockOf(block, org, 'name = "app"'), 'main.tf': main };
    const site = new Site(ledger, engine, files, options);
    await site.init();
    return { site, org, state: `${org}/app` };
  }

  it('applies, reads exact outputs, pulls and pushes, behind a proxy that loses answers', async () => {
    const lost = new Set<string>();
    const url = await behindProxy(ledger, ({ url }, body) => {
      const step = body.includes('"state":') ? 'write' : /unlock$/.exec(url!)?.[0];
      return step && !lost.has(step) && lost.add(step) ? 'lose' : undefined;
    });
    const { site, state } = await named(thing('a') + OUTPUTS, { url });
    expect((await site.run(['output', '-json'])).stdout.trim()).toBe('{}');
    await site.apply();
    expect([...lost]).toEqual(['write', 'unlock']);
    const outputs = (await site.run(['output', '-json'])).stdout;
    expect(outputs).toContain(BIG);
    expect(JSON.parse(outputs)).toMatchObject({
      hidden: { value: 'CANARY-output', sensitive: true },
      workspace: { value: block === 'cloud' ? 'app' : 'default' },
    });
    expect(await ledger.eventTypes(state)).toEqual([
      'WorkspaceCreated',
      'LockAcquired',
      'StateWritten',
      'LockReleased',
    ]);

    const pulled = await site.state();
    expect(pulled.resources).toEqual((await stored(state)).resources);
    site.write({ 'edited.json': JSON.stringify({ ...pulled, serial: pulled.serial + 5, resources: [] }) });
    await site.run(['state', 'push', 'edited.json']);
    expect(await stored(state)).toMatchObject({ serial: pulled.serial + 6, resources: [] });
    const [run] = await ledger.cli.json(['runs', '--state', state]);
    expect(run).toMatchObject({
      recorded: false,
      command: 'unknown',
      engine: { version: expect.stringMatching(/^1\./) },
    });

    site.write({ 'other.json': stateOf(1, {}, 'another-lineage') });
    const forced = await site.attempt(['state', 'push', '-force', 'other.json']);
    if (block === 'remote') return expect((await stored(state)).lineage).toBe('another-lineage');
    expect(oneLine(forced)).toMatch(/tfledger import --replace.*It was kept/);
    expect((await ledger.cli.run(['export', '--state', state, '--rejected', '1'])).stdout).toContain(
      'another-',
    );
  });

  it('makes, lists, selects and deletes workspaces', async () => {
    const org = newOrganization();
    const choice = block === 'cloud' ? 'tags = ["web", "eu"]' : 'prefix = "web-"';
    const nameOf = (short: string) => (block === 'cloud' ? short : `web-${short}`);
    const tags = ['web', 'eu'].map((key) => ({ key, value: '' }));
    const create = (name: string, more: object) =>
      ledger.writeState(`${org}/${name}`, stateOf(1, {})).then(() =>
        ledger.api(`/states/${org}%2F${name}/workspace`, {
          method: 'PUT',
          body: { organization: org, name, ...more },
        }),
      );
    await create(nameOf('dev'), { tags });
    await create('not-web-x', { tags: tags.slice(1) });
    const site = new Site(ledger, engine, {
      'backend.tf': blockOf(block, org, choice),
      'main.tf': thing('a') + OUTPUTS,
    });
    await site.run(['init'], { input: '1\n' });
    await site.run(['workspace', 'new', 'prod']);
    await site.apply();
    const prod = `${org}/${nameOf('prod')}`;
    expect((await stored(prod)).outputs.workspace.value).toBe('prod');
    expect((await summaryOf(prod)).workspace.tags).toHaveLength(block === 'cloud' ? 2 : 0);
    const listed = async () => (await site.run(['workspace', 'list'])).stdout.trim().split(/\s+/);
    expect(await listed()).toEqual(['dev', '*', 'prod']);

    await site.run(['workspace', 'select', 'dev']);
    expect((await site.attempt(['workspace', 'delete', 'prod'])).code).toBe(1);
    await site.run(['workspace', 'delete', '-force', 'prod']);
    await site.run(['workspace', 'new', 'spare']);
    await site.run(['workspace', 'delete', 'dev']);
    expect(await listed()).toEqual(['*', 'spare']);
    expect((await ledger.eventTypes(prod)).slice(-2)).toEqual(['StateDeleted', 'WorkspaceDeleted']);
    expect(await ledger.cli.json(['versions', '--state', prod])).toHaveLength(1);
  });

  it('keeps two racing applies apart, with one token and across the protocols', async () => {
    const { site, org, state } = await named(slowThing('a'));
    const { site: rival } = await named(slowThing('a') + thing('b'), {}, org);
    const first = await site.held();
    expect(oneLine(await rival.attempt(APPLY))).toContain('already locked');
    expect((await rival.cli.attempt(['plan'])).stderr).toContain(`${state} is locked by admin, since`);
    const byHttp = await ledger.fetch(`/state/${state}`, { method: 'LOCK', body: lockInfo() });
    expect([byHttp.status, ((await byHttp.json()) as any).Who]).toEqual([423, 'admin']);
    const second = rival.spawn([...APPLY, '-lock-timeout=60s']);
    await second.waitForOutput(/Acquiring state lock/);
    site.release();
    expect([(await first.finished).code, (await second.finished).stdout]).toEqual([
      0,
      expect.stringContaining('1 added'),
    ]);
    expect(namesIn(await stored(state))).toEqual(['a', 'b']);

    await ledger.download(`/state/${state}`, { method: 'LOCK', body: lockInfo() });
    expect(oneLine(await site.attempt(['plan']))).toContain('already locked');
    await site.run(['force-unlock', '-force', state]);
    await ledger.cli.run(['lock', '--state', state, '--reason', 'a freeze']);
    expect(oneLine(await site.attempt(['plan', '-lock-timeout=60s']))).toContain('The reason: a freeze');
  });

  it('collides with its own lock if the answer to that is lost', async () => {
    let locks = 0;
    const url = await behindProxy(ledger, ({ url }) =>
      url!.endsWith('/lock') && ++locks === 1 ? 'lose' : undefined,
    );
    const { site, state } = await named(thing('a'), { url });
    expect(oneLine(await site.attempt(APPLY))).toContain('already locked');
    await site.run(['force-unlock', '-force', state]);
    await site.run(APPLY, { env: { TFE_RUN_ID: 'run-elsewhere' } });
    expect(namesIn(await stored(state))).toEqual(['a']);
  });

  it('moves several workspaces in, and tags one that is there', async () => {
    const org = newOrganization();
    const isCloud = block === 'cloud';
    const site = new Site(ledger, engine, { 'main.tf': thing('a', 'terraform.workspace') });
    for (const name of ['dev', 'prod']) await site.run(['workspace', 'new', name]).then(() => site.apply());
    if (isCloud) await ledger.writeState(`${org}/dev`, stateOf(7, {}, 'was-here'));
    site.write({ 'backend.tf': blockOf(block, org, isCloud ? 'tags = ["web"]' : 'prefix = "web-"') });
    await site.run(['init', ...(isCloud ? [] : ['-force-copy', '-ignore-remote-version'])], { input: '2\n' });
    await site.run(['plan', '-detailed-exitcode']);
    expect((await site.run(['workspace', 'list'])).stdout.trim().split(/\s+/)).toEqual(['dev', '*', 'prod']);
    const dev = `${org}/${isCloud ? '' : 'web-'}dev`;
    // The cloud block overwrites it unasked.
    const lineages = (await ledger.cli.json(['versions', '--state', dev])).map(({ lineage }: any) => lineage);
    expect(lineages).toEqual([...(isCloud ? ['was-here'] : []), expect.stringMatching(/^[\da-f-]{36}$/)]);
    // With the prefix or without, it is one workspace.
    const env = { TF_WORKSPACE: dev.split('/')[1] };
    expect((await site.cli.json(['workspaces', '--organization', org]))[0].state).toBe(dev);
    expect(await site.cli.json(['versions'], { env })).toHaveLength(lineages.length);
    expect(JSON.parse((await site.run(['state', 'pull'], { env })).stdout).lineage).toBe(lineages.at(-1));
  });

  it('leaves its lock when it is killed, until that is forced', async () => {
    const { site, state } = await named(slowThing('a'));
    killEverything(await site.held());
    site.release();
    expect((await site.attempt(APPLY)).code).toBe(1);
    await site.run(['force-unlock', '-force', state]);
    await site.apply();
    expect(namesIn(await stored(state))).toEqual(['a']);
  });

  it("loses no object when an old run writes under a new run's lock, on an empty workspace", async () => {
    const { site: old, org, state } = await named(slowThing('old'));
    const { site: fresh } = await named(slowThing('fresh'), {}, org);
    const first = await old.held();
    await fresh.run(['force-unlock', '-force', state]);
    const second = await fresh.held();
    old.release();
    expect((await first.finished).code).toBe(0);
    fresh.release();
    expect(oneLine(await second.finished)).toContain('another engine has written');
    expect(namesIn(await stored(state))).toEqual(['old']);
    expect(namesIn(JSON.parse(fresh.read('errored.tfstate')))).toEqual(['fresh']);
  });

  it("has its write refused and kept once another token's force took its lock", async () => {
    const { site, state } = await named(thing('a'), { token: tokens.first });
    await site.apply();
    site.write({ 'more.tf': slowThing('b') });
    const running = await site.held();
    await ledger.cli.run(['unlock', '--state', state, '--force']);
    site.release();
    expect(oneLine(await running.finished)).toMatch(/its lock is no longer held.*--rejected 1/);
    const kept = await ledger.cli.run(['export', '--state', state, '--rejected', '1']);
    expect([namesIn(JSON.parse(kept.stdout)), namesIn(await stored(state))]).toEqual([['a', 'b'], ['a']]);
    await site.run(['state', 'push', 'errored.tfstate']);
    expect(namesIn(await stored(state))).toEqual(['a', 'b']);
  });

  it('takes a state in from a file, and gives it up again', async () => {
    const org = newOrganization();
    const site = new Site(ledger, engine, { 'main.tf': thing('a') });
    await site.apply();
    const { resources } = await site.state();
    site.write({ 'backend.tf': blockOf(block, org, 'name = "app"') });
    await site.run(['init'], { input: 'yes\n' });
    expect((await stored(`${org}/app`)).resources).toEqual(resources);

    // The engine refuses to migrate out of a cloud block.
    rmSync(site.path('.terraform'), { recursive: true });
    site.write({ 'backend.tf': blockOf('remote', org, 'name = "app"') });
    await site.init();
    site.write({ 'backend.tf': HTTP_BACKEND });
    await site.run(['init', '-force-copy'], { env: ledger.backendEnv(`${org}-left`) });
    expect((await stored(`${org}-left`)).resources).toEqual(resources);
  });

  it('never takes a denied or failed read for an empty state', async () => {
    const { site, org } = await named(thing('a') + OUTPUTS);
    await site.apply();
    const denied = await site.attempt(['plan'], { env: { TF_TOKEN_tfledger_localhost: tokens.viewer } });
    expect([denied.code, oneLine(denied)]).toEqual([1, expect.stringContaining('The reader role may not')]);

    const reading = (name: string) => `data "terraform_remote_state" "app" {
      backend = "remote"
      config = { hostname = "tfledger.localhost", organization = "${org}", workspaces = { name = "${name}" } }
    }
    output "seen" { value = keys(data.terraform_remote_state.app.outputs) }`;
    const consumer = new Site(ledger, engine, { 'main.tf': reading('app') }, { token: tokens.consumer });
    await consumer.apply();
    expect((await consumer.state()).outputs.seen.value).toEqual(['big', 'workspace']);
    consumer.write({ 'main.tf': reading('misspelt') });
    expect(oneLine(await consumer.attempt(['plan']))).toContain(`There is no workspace ${org}/misspelt`);
  });
});
