import { chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LedgerClient } from '#client';
import { ECHO_SOURCE, initWithEchoProvider } from '../support/echo-provider/index.js';
import {
  describeEachEngine,
  describeWithTools,
  Ledger,
  RestApi,
  restapiRequirement,
  tempDir,
  type Engine,
} from '../support/index.js';
import { killEngine, SHORT_LEASE, stoppedRun } from '../support/kills.js';
import { mirroredSite, things } from '../support/mirrored-runs.js';
import { OTHER_BACKENDS } from '../support/other-backends.js';
import { OWN_FIELDS, site, zoneOf } from '../support/quick-site.js';
import { latestRun } from '../support/recorded-runs.js';
import { reviewedStack, runIn, tokensOf } from '../support/reviews.js';
import { restObject, RuledStack } from '../support/rules-workload.js';

const APPLY = ['apply', '-auto-approve'];

let ledger: Ledger;
let tokens: Record<'author' | 'reviewer', string>;
beforeAll(async () => {
  ledger = await Ledger.start(SHORT_LEASE);
  tokens = await tokensOf(ledger, { author: 'writer', reviewer: 'writer' });
});

async function applied(engine: Engine, resources = site(), rules = ''): Promise<RuledStack> {
  const stack = await RuledStack.start(ledger, engine, resources, rules);
  await stack.workspace.init();
  await stack.workspace.apply();
  return stack;
}

/** A command, with the objects that the API was asked for meanwhile. */
async function reading({ api, cli }: Pick<RuledStack, 'api' | 'cli'>, args: string[], input?: string) {
  api.requests.length = 0;
  const finished = await cli.attempt(args, { input });
  return {
    ...finished,
    reads: api
      .requestsOf('GET')
      .map(({ path }) => path.split('/').at(-1)!)
      .sort(),
  };
}

describeEachEngine('a quick plan', (engine) => {
  it('reads what it changes and what that needs, and claims nothing of the rest', async () => {
    const stack = await applied(engine);
    const { api, cli, workspace } = stack;
    const client = new LedgerClient({ url: ledger.url, token: ledger.token });
    const seenAt = async (name: string) =>
      (await client.drift.seen(stack.state).all()).find(({ address }) => address.endsWith(name))!.lastSeen!;
    const made = await seenAt('other');
    api.objects.get('other')!.port = 22;
    workspace.write({ 'main.tf': site(2) });

    const plan = await reading(stack, ['plan', '--quick', '-detailed-exitcode']);
    expect(plan).toMatchObject({ code: 2, reads: ['app', 'net'] });
    expect(plan.stdout).toContain('0 to add, 1 to change, 0 to destroy');
    expect(plan.stdout).not.toMatch(/(other|spare): Refreshing/);
    const notice = `did not read 2 of 4 objects, and shows no outside change to them. Last seen at ${made.slice(0, 19)}Z.`;
    expect(plan.stderr).toContain(notice);
    expect((await cli.run(['run', runIn(plan)])).stdout).toContain(notice);
    expect((await cli.run(['run', runIn(plan), '--markdown'])).stdout).toContain(notice);
    expect(await latestRun(ledger, stack.state)).toMatchObject({
      effects: { unread: 2, text: '1 update, 2 not read' },
      plan: {
        refreshed: false,
        partial: { by: 'quick', objects: 4, unread: 2, neverSeen: 0, oldestSeen: made },
      },
    });
    expect((await stack.calls('verify')).map(({ address }) => address).sort()).toEqual([
      'restapi_object.app',
      'restapi_object.net',
    ]);
    expect(await stack.calls('read')).toEqual([]);
    expect(await stack.calls('plan')).toMatchObject([
      { address: 'restapi_object.app', request: { config: {} } },
    ]);

    // This apply rewrites `other` in the state without reading it.
    const reordered = site(2).replace(
      'id = "other", port = 443 })',
      '$&\n  lifecycle { create_before_destroy = true }',
    );
    workspace.write({ 'main.tf': reordered });
    await cli.run([...APPLY, '--quick']);
    expect(await stack.stored('other')).toMatchObject({ create_before_destroy: true });
    expect([await seenAt('other'), (await seenAt('net')) > made]).toEqual([made, true]);
    const check = await cli.attempt(['drift', 'check', '--json']);
    expect(JSON.parse(check.stdout)).toMatchObject([{ address: 'restapi_object.other', lastClean: made }]);

    const after = await reading(stack, ['plan', '--quick']);
    expect([after.reads, after.stdout.match(/\w+(?=: Refreshing state)/g)]).toEqual([['other'], ['other']]);
    expect(after.stdout).toContain('restapi_object.other will be updated');
    const seen = await cli.json(['drift', 'seen']);
    expect(seen).toContainEqual({
      address: 'restapi_object.other',
      lastSeen: expect.any(String),
      suspicion: 'drift',
    });
    await cli.run(['rebuild']);
    expect(await cli.json(['drift', 'seen'])).toEqual(seen);
  });

  it('plans again with what a read finds, asks once, and shows only the last plan', async () => {
    const variable = 'variable "size" {}\n';
    const stack = await applied(engine);
    stack.api.objects.get('net')!.zone = 'moved-by-hand';
    stack.workspace.write({ 'main.tf': variable + site('var.size') });
    const { code, stdout, stderr, reads } = await reading(
      stack,
      [...APPLY, '--quick', '--no-read-back'],
      '7\n',
    );
    expect({ code, reads }).toEqual({ code: 0, reads: ['app', 'net', 'net'] });
    expect(stdout.match(/^(var\.size|Plan: .*)/gm)).toEqual([
      'var.size',
      'Plan: 0 to add, 1 to change, 0 to destroy.',
    ]);
    expect(stderr).toContain('Planning again, because restapi_object.net may not be as the state has it.');
    expect(stack.api.objects.get('app')).toMatchObject({ size: '7', zone: 'moved-by-hand' });
    const plans = (await stack.calls('plan')).filter(({ phase }) => phase === 'plan');
    expect(plans.map(({ discarded, withheld, request }) => [discarded, withheld, !request])).toEqual([
      [true, true, true],
      ...Array(2).fill([undefined, false, false]),
    ]);
  });

  it('reads everything when each pass comes upon another stale object', async () => {
    const links = [1, 2, 3];
    const chain = (size: number) =>
      [
        restObject('net0', 'port = 443', OWN_FIELDS),
        restObject('app0', `size = ${size}, zone = ${zoneOf('net0')}`),
        ...links.map((n) => restObject(`net${n}`, 'port = 443', OWN_FIELDS)),
        ...links.map((n) =>
          restObject(`app${n}`, `zones = [${zoneOf(`net${n - 1}`)}, ${zoneOf(`net${n}`)}]`),
        ),
        restObject('other', 'port = 443'),
      ].join('');
    const stack = await applied(engine, chain(1));
    for (const n of [0, ...links]) stack.api.objects.get(`net${n}`)!.zone = `zone-${n}`;
    stack.workspace.write({ 'main.tf': chain(2) });
    const { code, stderr, reads } = await reading(stack, [...APPLY, '--quick', '--no-read-back']);
    expect(stderr).toContain('reads every object, because 3 passes each came upon more');
    expect([code, reads.includes('other')]).toEqual([0, true]);
    await stack.workspace.run(['plan', '-detailed-exitcode']);
  });

  it('is checked when a provider moves an object to another type', async () => {
    const stack = await RuledStack.start(ledger, engine, `${site()}resource "echo_thing" "n" {}`, '');
    const { api, cli, workspace } = stack;
    const echo = `echo = { source = "${ECHO_SOURCE}" }`;
    workspace.write({
      'provider.tf': workspace.read('provider.tf').replace('required_providers {', `$&\n${echo}`),
    });
    await initWithEchoProvider(workspace);
    await cli.run(APPLY);
    api.objects.get('net')!.zone = 'moved-by-hand';
    const move = 'resource "echo_successor" "n" {}\nmoved {\n from = echo_thing.n\n to = echo_successor.n\n}';
    workspace.write({ 'main.tf': site(2) + move });
    await cli.run([...APPLY, '--quick']);
    expect(api.objects.get('app')).toMatchObject({ size: 2, zone: 'moved-by-hand' });
    expect(await cli.json(['resources'])).toContainEqual(
      expect.objectContaining({ address: 'echo_successor.n' }),
    );
  });

  it('writes one stream of JSON', async () => {
    const stack = await applied(engine);
    stack.api.objects.get('net')!.zone = 'b';
    stack.workspace.write({ 'main.tf': site(2) });
    const { stdout } = await stack.cli.run(['plan', '--quick', '--json']);
    const messages = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const ofType = (wanted: string) => messages.filter(({ type }) => type === wanted);
    expect([ofType('version').length, ofType('change_summary').length]).toEqual([1, 1]);
    expect(ofType('refresh_complete').map(({ hook }) => hook.resource.resource_name)).toEqual(['net', 'app']);
  });

  it('reads what a destroy, a move, an output, an import and a provider rest on', async () => {
    const stack = await applied(engine);
    const readsOf = async (source: string) => {
      stack.workspace.write({ 'main.tf': source });
      const { code, reads, output } = await reading(stack, ['plan', '--quick']);
      if (code !== 0) throw new Error(output);
      return [...new Set(reads)];
    };
    const rest = restObject('other', 'port = 443') + restObject('spare', 'n = 1');
    expect(await readsOf(site())).toEqual([]);
    expect(await readsOf(restObject('net', 'port = 443', OWN_FIELDS) + rest)).toEqual(['app', 'net']);
    const move = 'moved {\n from = restapi_object.spare\n to = restapi_object.kept\n}';
    expect(
      await readsOf(site().replace('"restapi_object" "spare"', '"restapi_object" "kept"') + move),
    ).toEqual(['spare']);
    expect(await readsOf(`${site()}output "zone" { value = ${zoneOf('other')} }`)).toEqual(['other']);
    const imported = `resource "random_integer" "n" {\n min = 1\n max = 9\n}
      import {\n to = random_integer.n\n id = "\${length(${zoneOf('spare')})},1,9"\n}`;
    expect(await readsOf(site() + imported)).toEqual(['spare']);
    const aliased = stack.api.provider(`alias = "b"\n  headers = { zone = ${zoneOf('other')} }`);
    expect(await readsOf(site() + aliased + restObject('added', 'n = 1', 'provider = restapi.b'))).toEqual([
      'other',
    ]);
  });

  it('finds the edits that a stale value, or another account, makes look like no change', async () => {
    const stack = await applied(engine);
    const { api, cli, workspace } = stack;
    expect((await cli.run([...APPLY, '--quick'])).stderr).toContain(
      'No recorded apply has the earlier configuration',
    );
    api.objects.get('net')!.zone = 'a';
    const plansOf = async (files: Record<string, string>) => {
      workspace.write(files);
      // It is never applied, and each finding is accepted, so that only the edit can lead to the read.
      const quick = await reading(stack, ['plan', '--quick']);
      await cli.attempt(['drift', 'accept', 'restapi_object.net', '--reason', 'test']);
      const summary = ({ stdout }: { stdout: string }) =>
        stdout.match(/^(Plan: |No changes|Changes to Outputs).*/gm);
      expect(summary(quick)).toEqual(summary(await workspace.run(['plan'])));
      expect(quick.stderr).not.toContain('No recorded apply');
      return [...new Set(quick.reads)];
    };
    const counted = restObject('extra', 'n = 1', 'count = local.zone == "a" ? 1 : 0');
    expect(await plansOf({ 'main.tf': site() + counted })).toEqual(['app', 'net']);
    const output = 'output "zone" { value = lookup(restapi_object\n  .net.api_data, "zone", null) }';
    expect(await plansOf({ 'main.tf': site() + output })).toEqual(['app', 'net']);
    expect(await plansOf({ 'main.tf': site('local.zone == "a" ? 2 : 1') })).toEqual(['app', 'net']);

    const elsewhere = await RestApi.start();
    for (const [id, object] of api.objects) elsewhere.objects.set(id, { ...object, port: 22 });
    await plansOf({ 'main.tf': site(), 'provider.tf': restapiRequirement() + elsewhere.provider() });
    expect(await cli.json(['drift'])).toContainEqual(
      expect.objectContaining({ address: 'restapi_object.other' }),
    );
  });

  it('counts no object as seen when the plain engine applies its file', async () => {
    const { cli, workspace } = await applied(
      engine,
      site().replace('id = "other", port = 443 })', '$&\n  depends_on = [restapi_object.net]'),
    );
    const other = async () =>
      (await cli.json(['drift', 'seen'])).find(({ address }: any) => address.endsWith('other'));
    const before = await other();
    workspace.write({ 'main.tf': site(1, 2) });
    expect((await cli.run(['plan', '--quick', '-target=restapi_object.other'])).stderr).toContain(
      'did not read 4 of 4',
    );
    await cli.run(['plan', '--quick', '-out=saved.plan']);
    await workspace.run(['apply', 'saved.plan']);
    expect(await cli.json(['blame', 'restapi_object.other'])).toContainEqual(
      expect.objectContaining({ version: 2 }),
    );
    expect(await other()).toEqual(before);
  });

  it('makes again what was deleted by hand, if the change needs it', async () => {
    const file = (name: string, content: string) =>
      `resource "local_file" "${name}" {\n filename = "${name}"\n content = ${content}\n}\n`;
    const files = (text: string) =>
      file('a', '"a"') + file('b', `"${text}\${local_file.a.id}"`) + file('c', '"c"');
    const { cli, workspace } = await applied(engine, files('one'));
    for (const name of ['a', 'c']) rmSync(workspace.path(name));
    workspace.write({ 'main.tf': files('two') });
    await cli.run([...APPLY, '--quick']);
    expect(['a', 'c'].map((name) => existsSync(workspace.path(name)))).toEqual([true, false]);
  });

  it('does not fail on a stale value, and shows a true failure once', async () => {
    const needs = (zone: string) => `lifecycle {
      precondition {\n condition = local.zone == "${zone}"\n error_message = "Wrong zone."\n}\n}`;
    const stack = await applied(engine);
    stack.api.objects.get('net')!.zone = 'b';
    stack.workspace.write({ 'main.tf': site() + restObject('guarded', 'n = 1', needs('b')) });
    const mended = await reading(stack, ['plan', '--quick']);
    expect(mended.output).not.toContain('Wrong zone');
    expect([mended.code, mended.reads.includes('other')]).toEqual([0, false]);

    stack.workspace.write({
      'main.tf': `${site()}output "bad" { value = restapi_object.other.api_data["absent"] }`,
    });
    const failed = await reading(stack, ['plan', '--quick']);
    expect([failed.code, failed.stderr.match(/Error: /g)]).toEqual([1, ['Error: ']]);
    expect(failed.stderr).toContain('reads every object, because it failed');
    expect(new Set(failed.reads)).toEqual(new Set(['app', 'net', 'other', 'spare']));
  });

  it('has the engine report a read that fails, and gives out no plan that it was stopped from checking', async () => {
    const stack = await applied(engine);
    const { api, cli, workspace } = stack;
    workspace.write({ 'main.tf': site(2) });
    api.fail({ method: 'GET', where: ({ path }) => path.endsWith('net') }, 403, 'no-entry');
    const failed = await cli.attempt(['plan', '--quick']);
    expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('no-entry') });
    expect(failed.stdout).not.toContain('1 to change');

    api.heal();
    const hold = api.hold({ method: 'GET' });
    const plan = cli.spawn(['plan', '--quick', '-out=stale.plan']);
    await hold.reached;
    plan.child.kill('SIGINT');
    await new Promise((resolve) => setTimeout(resolve, 200));
    hold.release();
    expect(await plan.finished).toMatchObject({
      code: 1,
      stdout: expect.not.stringContaining('1 to change'),
    });
    expect(existsSync(workspace.path('stale.plan'))).toBe(false);
  });

  it('reads what a rollback or a failed apply may have left unlike the state', async () => {
    const stack = await applied(engine, site(), 'quick: true');
    const { api, cli, workspace } = stack;
    const [{ version }] = (await cli.json(['versions'])).slice(-1);
    workspace.write({ 'main.tf': site(1, 2) });
    await cli.run(APPLY);
    await cli.run(['rollback', String(version), '--yes']);
    workspace.write({ 'main.tf': site() });
    expect(await reading(stack, ['plan', '-detailed-exitcode'])).toMatchObject({ code: 2, reads: ['spare'] });
    await cli.run(APPLY);

    api.fail({ method: 'PUT', afterEffect: true }, 403);
    workspace.write({ 'main.tf': site(5) });
    expect((await cli.attempt(APPLY)).code).toBe(1);
    workspace.write({ 'main.tf': site() });
    for (let time = 0; time < 2; time++)
      expect(await reading(stack, ['plan', '-detailed-exitcode'])).toMatchObject({
        code: 2,
        reads: ['app', 'net'],
      });
  });

  it('is recovered, resumed and replayed after a kill', async () => {
    const stack = await applied(engine);
    const { api, cli, workspace } = stack;
    api.objects.get('other')!.port = 22;
    workspace.write({ 'main.tf': site(2, 2) });
    await cli.run(['plan', '--quick', '-out=saved.plan']);
    const hold = api.hold({ method: 'PUT', times: 1 });
    const apply = cli.spawn(['apply', '-parallelism=1', 'saved.plan']);
    await hold.reached;
    killEngine(apply);
    hold.release();
    await apply.finished;
    await cli.run(['recover', (await stoppedRun(ledger, stack.state)).id, '--yes']);
    await cli.run(['resume', runIn(apply), '--yes']);
    expect(Object.fromEntries(api.objects)).toMatchObject({
      app: { size: 2 },
      spare: { n: 2 },
      other: { port: 22 },
    });

    api.objects.get('net')!.zone = 'b';
    workspace.write({ 'main.tf': site(3, 2) });
    const run = runIn(await cli.run([...APPLY, '--quick']));
    expect(await cli.json(['replay', run])).toMatchObject({ reproduced: true, approximate: false });
  });

  it('is made again as it was approved, quick or not', async () => {
    const { api, workspace, author, approved } = await reviewedStack(ledger, tokens, engine, site());
    await author.run(APPLY);
    api.objects.get('other')!.port = 22;
    workspace.write({ 'main.tf': site(2) });
    await author.run(['apply', '--approved', await approved('--quick')]);
    expect(Object.fromEntries(api.objects)).toMatchObject({ app: { size: 2 }, other: { port: 22 } });

    workspace.write({ 'tfledger.yaml': 'quick: true' });
    const full = await reading({ api, cli: author }, ['apply', '--approved', await approved('--no-quick')]);
    expect([full.code, full.reads.includes('spare'), api.objects.get('other')!.port]).toEqual([0, true, 443]);
  });

  it('works on a state in another backend', async () => {
    const { api, workspace, cli } = await mirroredSite(engine, await OTHER_BACKENDS.local.start(), 3);
    await workspace.apply();
    workspace.write({ 'main.tf': things(api, 3).replace('"one"', 'count.index == 0 ? "two" : "one"') });
    const first = await reading({ api, cli }, [...APPLY, '--quick', '--no-read-back']);
    expect([first.code, first.reads.length]).toEqual([0, 1]);
    expect(first.stderr).toContain('did not read 2 of 3 objects');
    expect(first.stderr).toContain('does not know when they were last seen');
    expect((await reading({ api, cli }, ['plan', '--quick'])).reads).toHaveLength(0);
    expect((await reading({ api, cli }, ['plan', '--quick', '--max-age', '1d'])).reads).toHaveLength(2);
    expect((await workspace.attempt(['plan', '-detailed-exitcode'])).code).toBe(0);
  });
});

describeWithTools(['terraform', 'tofu'], 'the settings of a quick plan', () => {
  it('come from the command line before tfledger.yaml', async () => {
    const stack = await applied('terraform', site(), 'quick: true\nmax_age: 1ms');
    const countOf = async (...args: string[]) => (await reading(stack, args)).reads.length;
    expect(await countOf('plan')).toBe(4);
    expect(await countOf('plan', '--max-age', '1d')).toBe(0);
    stack.workspace.write({ 'tfledger.yaml': 'quick: true' });
    expect(await countOf('plan')).toBe(0);
    expect(await countOf('plan', '--no-quick')).toBe(4);
    expect(await countOf('plan', '-refresh-only')).toBe(4);
    expect(await countOf('drift', 'check')).toBe(4);
    expect(await reading(stack, ['plan', '--no-tap'])).toMatchObject({
      reads: { length: 4 },
      stderr: expect.stringContaining('reads every object, because only the tap'),
    });

    stack.workspace.write({ 'tfledger.yaml': '' });
    const refusalOf = async (...flags: string[]) => (await stack.cli.attempt(['plan', ...flags])).stderr;
    expect(await refusalOf('--quick', '-refresh=false')).toContain('each say what is refreshed');
    expect(await refusalOf('--max-age', '1d')).toContain('Add --quick');
    expect(await refusalOf('--quick', '--max-age', 'a day')).toContain('is not a duration');
  });

  it('yield to an object that expires', async () => {
    const stack = await applied('terraform', `${site()}resource "time_rotating" "t" { rotation_days = 1 }`);
    await stack.cli.run(['plan', '--quick']);
    expect(await stack.calls('read')).toMatchObject([{ address: 'time_rotating.t' }]);
  });

  it("hide what a provider said of a discarded plan's values", async () => {
    const stack = await applied('terraform');
    stack.api.objects.get('net')!.zone = 'a';
    const file = `variable "secret" { sensitive = true }
      data "local_file" "f" { filename = local.zone == "a" ? "main.tf" : strrev(var.secret) }`;
    stack.workspace.write({ 'main.tf': site() + file });
    const run = runIn(await stack.cli.run(['plan', '--quick', '-var=secret=top-secret-value']));
    const { items } = await ledger.api(`/runs/${run}/calls?limit=1000`);
    expect(items).toContainEqual(expect.objectContaining({ status: 'failed', discarded: true }));
    expect(JSON.stringify([items, await ledger.api(`/runs/${run}/attempts`)])).not.toContain('eulav-terces');
  });

  it('yield to an upgraded schema', async () => {
    const password = 'resource "random_password" "p" { length = 8 }\n';
    const stack = await applied('terraform', site() + password);
    const state = JSON.parse((await ledger.readState(stack.state)).toString());
    state.resources.find(({ name }: any) => name === 'p').instances[0].schema_version -= 1;
    await ledger.writeState(`${stack.state}-old`, state);
    await stack.cli.run(['plan', '--quick'], { env: ledger.backendEnv(`${stack.state}-old`) });
    const run = await latestRun(ledger, `${stack.state}-old`);
    expect(run.plan.partial).toMatchObject({ objects: 5, unread: 4, neverSeen: 4 });
  });

  it("yield to OpenTofu's encryption", async () => {
    const encryption = `terraform {
      encryption {
        key_provider "pbkdf2" "k" {\n passphrase = "sixteen-characters-or-more"\n iterations = 200000\n}
        method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
        plan { method = method.aes_gcm.m }
      }
    }\n`;
    const stack = await applied('tofu', encryption + site());
    expect(await reading(stack, ['plan', '--quick'])).toMatchObject({
      code: 0,
      reads: { length: 4 },
      stderr: expect.stringContaining("reads every object, because OpenTofu's encryption"),
    });
  });

  it("pass the engine's -minimal-refresh on, and record a partial refresh", async () => {
    const stack = await applied('terraform');
    const { api, workspace } = stack;
    api.objects.get('other')!.port = 22;
    await stack.cli.attempt(['drift', 'check']);
    const findings = await stack.cli.json(['drift']);
    // It stands in for Terraform 1.17, which is not packaged yet, and like that leaves unchanged objects unread.
    const wrapper = join(tempDir('bin'), 'terraform');
    const script = `for word; do shift; [ "$word" = -minimal-refresh ] && word=-refresh=false; set -- "$@" "$word"; done`;
    writeFileSync(wrapper, `#!/bin/sh\n${script}\nexec '${workspace.enginePath}' "$@"\n`);
    chmodSync(wrapper, 0o755);
    workspace.write({ 'main.tf': site(2) });
    const cli = stack.cli.with({ env: { TFLEDGER_ENGINE: wrapper } });
    const { code, stderr, reads } = await reading({ api, cli }, [
      ...APPLY,
      '-minimal-refresh',
      '--no-read-back',
    ]);
    expect({ code, reads }).toEqual({ code: 0, reads: [] });
    expect(stderr).toContain('This minimal refresh did not read 3 of 4 objects');
    expect((await latestRun(ledger, stack.state)).plan.partial).toMatchObject({
      by: 'minimal-refresh',
      unread: 3,
    });
    expect([findings.length, await cli.json(['drift'])]).toEqual([1, findings]);
  });
});
