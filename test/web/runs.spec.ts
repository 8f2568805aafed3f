// What the UI says of runs, in real Chromium, with the real engine wherever it is the source of the facts.
import type { Browser } from 'playwright-core';
import { APPLY, createAnswered, createSent, planCreating } from '../support/cut-off-run.js';
import {
  type Cli,
  type Engine,
  ENGINES,
  Ledger,
  restapiRequirement,
  serveOnLoopback,
  type Workspace,
} from '../support/index.js';
import { latestRun } from '../support/recorded-runs.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

describeInBrowser([...ENGINES], 'runs in the UI', () => {
  let ledger: Ledger;
  let browser: Browser;

  beforeAll(async () => {
    [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
  });

  function project(state: string, main: string, engine: Engine = 'terraform'): [Cli, Workspace] {
    const workspace = ledger.workspace(engine, state, { 'main.tf': main });
    return [ledger.cliIn(workspace), workspace];
  }

  /** Follows the link that the command printed. */
  function visitLinkIn({ stderr }: { stderr: string }): Promise<Visit> {
    const [, view = ''] = stderr.split(`See it at ${ledger.url}/ui/`);
    expect(view).toMatch(/^run\?/);
    return Visit.to(browser, ledger, view.split('\n')[0]!);
  }

  async function expectSound(ui: Visit): Promise<void> {
    expect([...(await ui.accessibilityFindings()), ...ui.problems]).toEqual([]);
  }

  const card = (ui: Visit, name: string) => ui.page.locator('.plan-card', { hasText: name });

  it.each(ENGINES)('says that a removed block forgets, with %s', async (engine) => {
    const state = `removed/${engine}`;
    const both = 'resource "terraform_data" "kept" {}\nresource "terraform_data" "gone" {}';
    const [cli, workspace] = project(state, both, engine);
    await workspace.init();
    await workspace.apply();
    workspace.write({ 'main.tf': 'removed {\nfrom = terraform_data.kept\nlifecycle { destroy = false }\n}' });

    const ui = await visitLinkIn(await cli.run(['plan']));
    await ui.sees(['forgotten'], card(ui, 'terraform_data.kept'));
    expect(await card(ui, 'terraform_data.kept').innerText()).not.toContain('delete');
    await ui.sees(['delete'], card(ui, 'terraform_data.gone'));
    await ui.link('Findings').click();
    const orphan = (name: string) => ui.part('Orphans').getByRole('listitem').filter({ hasText: name });
    await ui.sees(['forgotten, not destroyed'], orphan('kept'));
    await ui.sees([/apply: destroyed/], orphan('gone'));
    expect(await ui.part('Orphans').innerText()).not.toContain('destroys them');
  });

  it('shows the outputs of a plan, that it has gone stale, and why a plan failed', async () => {
    const outputs = (port: number) =>
      `output "port" { value = ${port} }\noutput "key" {\nvalue = "canary-key-${port}"\nsensitive = true\n}\n`;
    const [cli, workspace] = project('outputs', outputs(80));
    await workspace.init();
    await workspace.apply();
    workspace.write({ 'main.tf': outputs(443) });

    const ui = await visitLinkIn(await cli.run(['plan', '-out=saved']));
    await ui.sees([/−80\+443/], card(ui, 'output.port'));
    await ui.sees(['(sensitive)'], card(ui, 'output.key'));
    expect(await ui.page.content()).not.toContain('canary-key');
    await ui.sees([/plannedplan/]);
    await workspace.apply();
    await ui.sees(['stale plan', 'the engine would refuse']);
    expect((await cli.run(['runs'])).stdout).toContain('planned, stale');
    await ui.link('History').first().click();
    await ui.sees(['stale plan'], ui.part('Timeline'));

    workspace.write({ 'main.tf': '\n\noutput "port" { value = tonumber("http") }' });
    const failed = await visitLinkIn(await cli.attempt(['plan']));
    await failed.sees(['The plan failed: Invalid function argument', 'main.tf line 3']);
    expect(await failed.page.innerText('main')).not.toMatch(/no changes/i);
  });

  it('shows how a plan replaces, moves and imports, and what stands beside a change', async () => {
    const rule = (cidr: string) =>
      `resource "terraform_data" "rule" { input = { ingress = [{ port = 5432, cidrs = ["${cidr}"] }] } }\n`;
    const server = (image: string) =>
      `resource "terraform_data" "server" {\ntriggers_replace = "${image}"\nlifecycle { create_before_destroy = true }\n}\n`;
    const [cli, workspace] = project(
      'review',
      `${rule('10.0.0.0/8')}${server('a')}resource "terraform_data" "old" {}`,
    );
    await workspace.init();
    await workspace.apply();
    const { id } = (await workspace.state()).resources.find(({ name }: any) => name === 'server').instances[0]
      .attributes;
    workspace.write({
      'main.tf': `${rule('0.0.0.0/0')}${server('b')}resource "terraform_data" "new" {}
        moved {\nfrom = terraform_data.old\nto = terraform_data.new\n}
        resource "terraform_data" "found" {}
        import {\nto = terraform_data.found\nid = "i-123"\n}`,
    });

    const ui = await visitLinkIn(await cli.run(['plan']));
    await ui.sees(['imported from i-123'], card(ui, 'terraform_data.found'));
    await ui.sees(['moved from terraform_data.old'], card(ui, 'terraform_data.new'));
    await ui.sees([/\+"0.0.0.0\/0".*Also in input.ingress\[0\]port = 5432/], card(ui, 'terraform_data.rule'));
    await expectSound(ui);
    await ui.part('Action').selectOption('replace');
    await ui.sees(['1 of 4 changes', 'creates before it destroys', `in place of:id−"${id}"`]);
  });

  it("puts each rule's own port beside its CIDR when the list has shifted", async () => {
    const group = (...rules: [port: number, ...cidrs: string[]][]) =>
      `resource "terraform_data" "group" { input = { ingress = ${JSON.stringify(
        rules.map(([port, ...cidrs]) => ({ name: `port-${port}`, port, protocol: 'tcp', cidrs })),
      )} } }`;
    const [cli, workspace] = project(
      'shifted',
      group([5432, '10.0.0.0/8'], [443, '10.1.0.0/16', '10.2.0.0/16']),
    );
    await workspace.init();
    await workspace.apply();
    workspace.write({
      'main.tf': group([53, '10.9.0.0/16'], [5432, '10.0.0.0/8', '0.0.0.0/0'], [443, '10.1.0.0/16']),
    });

    const ui = await visitLinkIn(await cli.run(['plan']));
    const beside = (cidr: string) => ui.page.locator('.plan-block', { hasText: cidr });
    await ui.sees([/Also in input.ingress\[1\].*port = 5432/], beside('0.0.0.0/0'));
    await ui.sees([/Also in what was input.ingress\[1\].*port = 443/], beside('10.2.0.0/16'));
    expect(await beside('0.0.0.0/0').innerText()).not.toContain('443');
  });

  it('does not fail a create whose provisioner may fail, or advise a resume with nothing left', async () => {
    const [cli] = project(
      'tolerant',
      `resource "random_id" "host" {
         byte_length = 4
         provisioner "local-exec" {
           command    = "exit 3"
           on_failure = continue
         }
       }
       resource "random_id" "checked" {
         byte_length = 4
         lifecycle {
           postcondition {
             condition     = self.hex == ""
             error_message = "Never."
           }
         }
       }`,
    );
    const ui = await visitLinkIn(await cli.attempt(['apply', '-json', '-auto-approve']));
    await ui.link(/host local-exec failed/).waitFor();
    await ui.sees(['2 of 2 changes done', 'Every approved change to an object was made']);
    expect(await ui.page.innerText('main')).not.toMatch(/provisioner failed|tfledger resume/);
    expect((await cli.run(['run', (await latestRun(ledger, 'tolerant')).id])).stdout).not.toContain('Next:');
  });

  it("takes no place in the configuration, and so no secret, from a provider's words", async () => {
    const refusal =
      'failed\n  on revoke.sql line 3, in DROP USER app IDENTIFIED BY canary-pw-123456:\nin use';
    const api = await serveOnLoopback(({ method }, response) =>
      method === 'DELETE' ? response.writeHead(400).end(refusal) : response.end('{"id":"a"}'),
    );
    const base = `${restapiRequirement()}provider "restapi" { uri = "${api.url}" }
      variable "password" {\nsensitive = true\ndefault = "canary-pw-123456"\n}\n`;
    const object = 'resource "restapi_object" "a" {\npath = "/things"\ndata = jsonencode({ id = "a" })\n}';
    const [cli, workspace] = project('quoted', base + object);
    await cli.run(['apply', '-auto-approve']);
    workspace.write({ 'main.tf': base });
    await cli.attempt(['apply', '-auto-approve']);

    const { id } = await latestRun(ledger, 'quoted');
    const answers = [await ledger.api(`/runs/${id}`), await ledger.api(`/runs/${id}/tasks`)];
    expect(answers[0].diagnostics.map(({ location }: any) => location)).toEqual([undefined]);
    expect(JSON.stringify(answers)).not.toContain('canary-pw');
  });

  it('shows scripts as they run, and red rows for what no provider failed in', async () => {
    const [cli, workspace] = project(
      'scripts',
      `resource "random_id" "host" {
         byte_length = 4
         provisioner "local-exec" { command = "while [ ! -e go ]; do sleep 0.1; done; exit 3" }
       }
       resource "terraform_data" "ready" { input = "no" }
       resource "terraform_data" "gate" {
         lifecycle {
           precondition {
             condition     = terraform_data.ready.output == "yes"
             error_message = "Not ready."
           }
         }
       }`,
    );
    const apply = cli.spawn(['apply', '-auto-approve']);
    await apply.waitForOutput(/Provisioning with/);
    const ui = await Visit.to(
      browser,
      ledger,
      `run?state=scripts&id=${(await latestRun(ledger, 'scripts')).id}`,
    );
    await ui.link(/random_id.host local-exec running/).waitFor();
    await ui.sees(['1 of 3 changes done']);
    workspace.write({ go: '' });
    await apply.finished;

    for (const row of [/host local-exec failed/, /host provisioner failed/, /gate.* evaluation failed/]) {
      await ui.link(row).locator('[data-kind=failed]').waitFor();
      expect(await ui.link(row).locator('[data-kind=succeeded]').count()).toBe(0);
    }
    await ui.link(/^create terraform_data.ready \d/).waitFor();
    await ui.page.locator('.notice', { hasText: 'exit status 3' }).getByRole('link').click();
    await ui.sees(['local-exec random_id.host', 'exit status 3', 'main.tf line 3'], ui.part('Task'));
    await expectSound(ui);
  });

  it('advises only what works for a run without the tap, and links to its resume', async () => {
    const [cli, workspace] = project(
      'untapped',
      'resource "random_id" "a" { byte_length = 4 }\nresource "terraform_data" "b" {\nprovisioner "local-exec" { command = "test -e go" }\n}',
    );
    const ui = await visitLinkIn(await cli.attempt(['apply', '--no-tap', '-json', '-auto-approve']));
    const { id } = await latestRun(ledger, 'untapped');
    await ui.sees(
      [`tfledger resume ${id.slice(0, 8)}`, 'cannot be replayed', 'main.tf line 3'],
      ui.part('Summary'),
    );
    await ui.link(/^create terraform_data.b provisioner failed/).waitFor();
    expect(await ui.part('Summary').innerText()).not.toContain('tfledger replay');
    expect((await cli.attempt(['replay', id])).stderr).toContain('cannot be replayed');

    workspace.write({ go: '' });
    await cli.run(['resume', id, '--yes']);
    await ui.sees(['which finished it'], ui.part('Summary'));
    expect(await ui.part('Summary').innerText()).not.toContain('tfledger resume');
    const { stdout } = await cli.run(['run', id]);
    expect([/^Resumed: +by run/m.test(stdout), stdout.includes('Next:')]).toEqual([true, false]);
    await ui.link(`run ${(await latestRun(ledger, 'untapped')).id.slice(0, 8)}`).click();
    await ui.sees([/succeededapply/, `Resumes${id.slice(0, 8)}`]);
  });

  it('gives a plain apply no tick, since it may have failed', async () => {
    const [, workspace] = project(
      'plain',
      'resource "terraform_data" "a" {\nprovisioner "local-exec" { command = "exit 3" }\n}',
    );
    await workspace.init();
    await expect(workspace.apply()).rejects.toThrow();
    const ui = await Visit.to(browser, ledger, 'runs?state=plain');
    await ui.link(/^outcome unknown apply/).waitFor();
    expect(await ui.part('Runs').locator('.lucide-check').count()).toBe(0);
  });

  it('works through a run of 500 resources, also on a phone, and shows the result of its recovery', async () => {
    const names = Array.from({ length: 500 }, (_, index) => `tenant_with_a_rather_long_name_${index + 1}`);
    const { id, token } = await ledger.api('/states/large/runs', { body: APPLY });
    for (const [kind, body] of Object.entries(planCreating(names)))
      await ledger.api(`/runs/${id}/artifacts/${kind}`, { method: 'PUT', body, token });
    let first = 0;
    const record = async (records: object[]): Promise<void> => {
      await ledger.api(`/runs/${id}/records`, { body: { first, records }, token });
      first += records.length;
    };
    const start = Date.now() - 20_000;
    const sent = names.map((name, index) => ({ ...createSent(index + 1, name), at: start + index }));
    const answer = ({ call, at }: { call: number; at: number }) => ({
      ...createAnswered(call, `id-${call}`),
      at: at + (call === 321 ? 9000 : 100),
    });
    await record([
      { type: 'PlanRecorded', at: start, mode: 'normal', refreshed: true, targets: [] },
      { type: 'PlanApproved', at: start, how: 'auto-approve' },
      { type: 'ApplyStarted', at: start },
    ]);
    await record(sent);
    await record(sent.filter(({ call }) => call !== 250).map(answer));

    const ui = await Visit.to(browser, ledger, `run?state=large&id=${id}`);
    const top = ui.part('Provider calls').getByRole('link').first();
    await ui.sees(['499 of 500 changes done']);
    await ui.sees([/name_250running/], top);

    const diagnostic = { severity: 'error', summary: 'Quota exceeded' };
    await record([
      { type: 'CallFailed', at: start + 400, call: 250, reason: 'error', diagnostics: [diagnostic] },
      { type: 'EngineDiagnosed', at: start, diagnostic: { ...diagnostic, address: sent[249]!.address } },
      { type: 'RunFinished', at: start, outcome: 'failed', exitCode: 1 },
    ]);
    await ui.link('Show its call').click();
    await ui.sees(['name_250', 'Quota exceeded'], ui.part('Call'));
    await ui.link(/name_250 failed/).waitFor();
    await ui.page.keyboard.press('Escape');
    await ui.part('Call').waitFor({ state: 'detached' });

    await ui.part('Status').selectOption('failed');
    await ui.sees(['1 of 500 rows']);
    await ui.part('Status').selectOption('');
    await ui.part('Filter by address').fill('name_32');
    await ui.sees(['11 of 500 rows']);
    await ui.part('Order').selectOption('duration');
    await ui.sees([/name_3219.0 s/], top);

    await ui.page.setViewportSize({ width: 420, height: 800 });
    const address = (await top.locator('code.wrap').boundingBox())!;
    expect(address.width).toBeGreaterThan(300);
    expect(address.x + address.width).toBeLessThan(420);
    await top.click();
    expect(await ui.part('Call').boundingBox()).toMatchObject({ width: 420, height: 800 });
    await ui.button('Close').click();

    await ui.open('runs?state=large');
    await ui.button('Recover').click();
    await ui.part('Reason').fill('The runner was lost');
    await ui.part('Reason').press('Enter');
    await ui.sees(['wrote 499 changes as version 1: The runner was lost'], ui.part('Recovery'));
    expect(ui.problems).toEqual([]);
  });
});
