import { existsSync } from 'node:fs';
import {
  describeEachEngine,
  describeWithTools,
  Ledger,
  RestApi,
  restapiRequirement,
} from '../support/index.js';
import { commitAll, gitIn, reviewedStack, runIn, tokensOf } from '../support/reviews.js';
import { restObject } from '../support/rules-workload.js';
import type { Engine } from '../support/workspace.js';

let ledger: Ledger;
let tokens: Record<'author' | 'reviewer', string>;

beforeAll(async () => {
  ledger = await Ledger.start();
  tokens = await tokensOf(ledger, { author: 'writer', reviewer: 'writer' });
});

const stackOf = (engine: Engine, resources: string) => reviewedStack(ledger, tokens, engine, resources);

describeEachEngine('apply --approved', (engine) => {
  it('applies the approved plan after an unrelated apply, with the variables of its command line, once', async () => {
    const b = `variable "size" {}\n${restObject('b', 'size = var.size')}`;
    const { api, workspace, author, reviewer, approved } = await stackOf(engine, b);
    const id = await approved('-var', 'size=large');
    workspace.write({ 'main.tf': restObject('a', 'size = 1') });
    await reviewer.run(['apply', '--yes']);

    workspace.write({ 'other.tf': b });
    const applied = await author.run(['apply', '--approved', id.slice(0, 8)]);
    expect(applied.stderr).toContain(`This is the plan that reviewer approved in run ${id}`);
    expect(api.objects.get('b')).toEqual({ id: 'b', size: 'large' });
    expect(await author.json(['run', runIn(applied)])).toMatchObject({
      ...{ approver: 'reviewer', approvers: ['reviewer'], approvedIn: id, applier: 'author' },
      approval: { actor: 'reviewer', how: 'reviewed' },
    });

    api.objects.delete('b');
    const again = await author.attempt(['apply', '--approved', id]);
    expect([again.code, again.stderr]).toEqual([
      1,
      expect.stringContaining(`spent by run ${runIn(applied)}`),
    ]);
    expect(api.objects.has('b')).toBe(false);
  });

  it('refuses a plan that differs in any part, and does not spend the approval', async () => {
    const files = (
      api: RestApi,
      { port = 443, command = 'true', output = 'sensitive = true', extra = true } = {},
    ) => ({
      'provider.tf': `${restapiRequirement()}locals { uri = "${api.url}" }\n${api.provider().replace(`"${api.url}"`, 'local.uri')}`,
      'main.tf': `${restObject('a', `port = ${port}`, 'provisioner "local-exec" { command = local.command }')}
        ${extra ? restObject('b', 'n = 1') : ''}
        locals { command = "${command}" }
        output "key" {
          value = "Zq81-long-value"
          ${output}
        }`,
    });
    const { api, workspace, author, approved } = await stackOf(engine, '');
    workspace.write(files(api));
    const id = await approved();

    const elsewhere = await RestApi.start();
    workspace.write(files(elsewhere, { port: 22, command: 'touch ran', output: '', extra: false }));
    const { code, stderr } = await author.attempt(['apply', '--approved', id]);
    expect(code).toBe(1);
    for (const line of [
      '~ data.port: 443 -> 22',
      'provider.restapi: its block, or a variable or local behind it, has changed',
      'restapi_object.a: its provisioners or their connection have changed',
      'restapi_object.b: the approved create is no longer planned',
      'output.key: create with other values',
    ])
      expect(stderr).toContain(line);
    expect([api.objects.size, elsewhere.objects.size, existsSync(workspace.path('ran'))]).toEqual([
      0,
      0,
      false,
    ]);
    expect((await author.json(['runs']))[0]).toMatchObject({ status: 'cancelled' });

    workspace.write(files(api));
    await author.run(['apply', '--approved', id]);
    expect([...api.objects.keys()].sort()).toEqual(['a', 'b']);
  });
});

describeEachEngine('a value that is unknown at the approval', (engine) => {
  it('is not computed from another template or other data', async () => {
    const inner = `variable "id" {}
      data "local_file" "size" { filename = "size.txt" }
      data "local_command" "later" {
        command   = "echo"
        arguments = [var.id, file("word.txt")]
      }
      resource "terraform_data" "template" { input = templatefile("\${path.module}/init.tpl", { id = var.id }) }
      resource "terraform_data" "data" { input = "\${var.id}\${data.local_file.size.content}" }`;
    const main =
      'resource "terraform_data" "a" {}\nmodule "m" {\nsource = "./m"\nid = terraform_data.a.id\n}';
    const { workspace, author, approved } = await stackOf(engine, main);
    const inputs = (text: string) => ({ 'm/init.tpl': `\${id} ${text}`, 'size.txt': text, 'word.txt': text });
    workspace.write({ 'm/main.tf': inner, ...inputs('one') });
    const id = await approved();
    workspace.write(inputs('two'));
    const { stderr } = await author.attempt(['apply', '--approved', id]);
    for (const address of ['terraform_data.template', 'terraform_data.data', 'data.local_command.later'])
      expect(stderr).toMatch(new RegExp(`module.m.${address}: \\w+ with other values`));
    workspace.write(inputs('one'));
    await author.run(['apply', '--approved', id]);
  });
});

describeWithTools(['terraform', 'git'], 'a review', () => {
  it('compares the actions that a change triggers, and shows none of their values', async () => {
    const main = (event: string, word: string) => `variable "word" { default = "${word}" }
      action "local_command" "tell" {
        config {
          command   = "touch"
          arguments = [var.word]
        }
      }
      resource "terraform_data" "a" {
        lifecycle {
          action_trigger {
            events  = [${event}]
            actions = [action.local_command.tell]
          }
        }
      }`;
    const { workspace, author, approved } = await stackOf('terraform', main('after_create', 'first-word'));
    const id = await approved();
    expect(JSON.stringify(await author.json(['run', id]))).not.toContain('first-word');
    for (const [changed, line] of [
      [main('after_create', 'second-word'), 'invoke with other values'],
      [main('before_create', 'first-word'), 'invoke was not in the approved plan'],
    ]) {
      workspace.write({ 'main.tf': changed! });
      expect((await author.attempt(['apply', '--approved', id])).stderr).toContain(
        `action.local_command.tell: ${line}`,
      );
    }
    workspace.write({ 'main.tf': main('after_create', 'first-word') });
    await author.run(['apply', '--approved', id]);
    expect(['first-word', 'second-word'].map((name) => existsSync(workspace.path(name)))).toEqual([
      true,
      false,
    ]);
  });

  it('repeats the scope of a targeted destroy, and heeds a rejection until it is taken back', async () => {
    const { api, author, reviewer, plan } = await stackOf(
      'terraform',
      restObject('a', 'n = 1') + restObject('b', 'n = 1'),
    );
    await author.run(['apply', '--yes']);
    const id = await plan('-destroy', '-target=restapi_object.a');
    expect((await author.attempt(['apply', '--approved', id])).stderr).toContain('needs 1 approval');
    expect((await reviewer.attempt(['reject', id])).stderr).toContain('--reason');
    await author.run(['approve', id]);
    await reviewer.run(['reject', id, '--reason', 'Still in use']);
    expect((await author.attempt(['apply', '--approved', id])).stderr).toContain('rejected by reviewer');
    expect((await author.run(['run', id])).stdout).toMatch(/Rejected by reviewer at \S+: Still in use/);

    await reviewer.run(['approve', id]);
    await author.run(['apply', '--approved', id]);
    expect([...api.objects.keys()]).toEqual(['b']);
    expect((await reviewer.attempt(['reject', id, '--reason', 'Late'])).stderr).toContain(
      'cannot be reviewed',
    );
  });

  it('waits for the lock and says for whom, and plans again when another apply overtakes it', async () => {
    const { api, workspace, state, admin, author, approved } = await stackOf(
      'terraform',
      restObject('a', 'n = 1'),
    );
    await author.run(['apply', '--yes']);
    workspace.write({ 'b.tf': restObject('b', 'n = 1') });
    const id = await approved();
    await admin.run(['lock', '--reason', 'Maintenance']);
    expect((await author.attempt(['apply', '--approved', id, '-lock-timeout=1s'])).stderr).toContain(
      'locked by admin',
    );

    // Its plan has read the state by the time that it reads the object.
    const read = api.hold({ method: 'GET', times: 1 });
    const apply = author.spawn(['apply', '--approved', id]);
    await apply.waitForOutput(/Waiting for the lock, which is held by admin/);
    await admin.run(['unlock', '--yes']);
    await read.reached;
    await ledger.download(`/state/${state}`, { method: 'UNLOCK' });
    const current = JSON.parse((await ledger.readState(state)).toString());
    await ledger.writeState(state, { ...current, serial: current.serial + 1 });
    read.release();

    expect(await apply.finished).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Another apply came first'),
    });
    expect(api.requestsOf('POST')).toHaveLength(2);
  });

  it('warns of a plan that undoes what was applied from a commit which its checkout lacks', async () => {
    const { workspace, author, reviewer } = await stackOf(
      'terraform',
      restObject('a', 'port = 22, size = 1'),
    );
    const git = gitIn(workspace.dir);
    await commitAll(workspace.dir);
    await author.run(['apply', '--yes']);
    await git.run(['checkout', '-qb', 'hotfix']);
    workspace.write({ 'main.tf': restObject('a', 'port = 443, size = 1') + restObject('b', 'n = 1') });
    const hotfix = await commitAll(workspace.dir);
    const fixed = runIn(await reviewer.run(['apply', '--yes']));

    await git.run(['checkout', '-q', 'main']);
    const behind = await author.run(['plan']);
    const warning = new RegExp(
      `undo what run ${fixed} of reviewer .* commit ${hotfix.slice(0, 8)} on hotfix, which this checkout lacks`,
    );
    expect(behind.stderr).toMatch(warning);
    expect(behind.stderr).toContain('tfledger:   restapi_object.a\ntfledger:   restapi_object.b\n');
    expect((await author.run(['run', runIn(behind), '--markdown'])).stdout).toMatch(warning);

    // As after a squash: the commit is lacking, and nothing of it is undone.
    workspace.write({ 'main.tf': restObject('a', 'port = 443, size = 2') + restObject('b', 'n = 1') });
    expect((await author.run(['plan'])).stderr).not.toContain('undo');
    await git.run(['checkout', '-q', '.']);
    await git.run(['merge', '-q', 'hotfix']);
    workspace.write({ 'main.tf': restObject('a', 'port = 22, size = 1') });
    await commitAll(workspace.dir);
    expect((await author.run(['plan'])).stderr).not.toContain('undo');
  });

  it('is written as a comment, with destructive changes first and no secret', async () => {
    const secret = (value: string) => `resource "terraform_data" "key" { input = sensitive("${value}") }\n`;
    const before = restObject('a', 'port = 443') + restObject('z', 'n = 1') + secret('Zq81-old-value');
    const { api, workspace, state, admin, author, plan } = await stackOf('terraform', before);
    await author.run(['apply', '--yes']);
    const sql = "SELECT address FROM resources WHERE attributes ->> '$.data' ->> '$.port' = 22";
    await admin.run(['check', 'add', 'ssh', sql, '--scope', state]);
    api.objects.get('a')!.port = 8443;
    workspace.write({
      'main.tf': `${restObject('a', 'port = 22')}${secret('Zq81-new-value')}output "note" { value = "\`\`\`\\n@team" }`,
    });
    const id = await plan();

    const { stdout } = await author.run(['run', id, '--markdown']);
    expect(stdout.match(/^#### .*/gm)).toEqual(
      ['Destructive changes', 'Checks', 'Other changes', 'Outputs', 'Drift'].map((title) => `#### ${title}`),
    );
    for (const text of [
      `${ledger.url}/ui/run?state=${state}&id=${id}`,
      '- restapi_object.z: delete',
      '~     data.port: 8443 -> 22',
      '~     data.port: 443 -> 8443',
      '~     input: "(sensitive)" -> "(sensitive)"',
      'Check ssh: this plan adds violations',
      '````diff\n+ output.note: create',
    ])
      expect(stdout).toContain(text);
    const shown = (await author.run(['run', id])).stdout;
    expect(shown).toContain('~ data.port: 8443 -> 22');
    expect(stdout + shown).not.toContain('Zq81');
    expect((await author.attempt(['run', id, '--markdown', '--reveal'])).code).toBe(1);
  });
});
