import { text } from 'node:stream/consumers';
import {
  describeEachEngine,
  describeWithTools,
  Ledger,
  restapiRequirement,
  serveOnLoopback,
  waitFor,
} from '../support/index.js';
import { killEverything, SHORT_LEASE, stoppedRun } from '../support/kills.js';
import { mirroredSite, things } from '../support/mirrored-runs.js';
import { OTHER_BACKENDS } from '../support/other-backends.js';
import { commitAll, gitIn, reviewedStack, runIn, tokensOf, withToken } from '../support/reviews.js';
import { restObject, unwrapped } from '../support/rules-workload.js';
import type { Engine } from '../support/workspace.js';

let ledger: Ledger;
let tokens: Record<'author' | 'reviewer', string>;
const messages: any[] = [];

beforeAll(async () => {
  ledger = await Ledger.start();
  tokens = await tokensOf(ledger, { author: 'writer', reviewer: 'writer' });
  const receiver = await serveOnLoopback((request, response) => {
    void text(request).then((body) => response.end(String(messages.push(JSON.parse(body)))));
  });
  await ledger.api('/webhooks', { body: { name: 'all', url: receiver.url } });
});

const stackOf = (engine: Engine, resources: string) => reviewedStack(ledger, tokens, engine, resources);
const message = (type: string, state: string) =>
  waitFor(type, () => messages.find((one) => one.type === type && one.data.state === state));

describeEachEngine('a protected state', (engine) => {
  it('refuses the plain engine and an unapproved apply, keeps a write that arrives, and takes an approved one', async () => {
    const { api, workspace, state, author, reviewer, protect } = await stackOf(
      engine,
      restObject('a', 'n = 1'),
    );
    await author.run(['apply', '--yes']);
    await protect('--approvals', '1');
    expect((await author.run(['apply'])).stderr).toContain('There is nothing to apply');

    workspace.write({ 'main.tf': restObject('a', 'n = 2') });
    const writer = { env: { TF_HTTP_PASSWORD: tokens.author } };
    await workspace.run(['plan'], writer);
    // The workspace's own token is the admin's.
    const plain = await workspace.attempt(['apply', '-auto-approve', '-lock-timeout=10m']);
    expect(unwrapped(plain.stderr)).toContain(
      'is protected, so it takes only an apply that tfledger has cleared',
    );
    const removal = await workspace.attempt(['state', 'rm', 'restapi_object.a'], writer);
    expect(unwrapped(removal.stderr)).toContain('only an admin may edit it');

    const refused = await author.attempt(['apply']);
    expect([refused.code, refused.stdout]).toEqual([1, expect.not.stringContaining('Enter a value')]);
    const id = runIn(refused);
    expect((await author.attempt(['approve', id])).stderr).toContain('cannot approve their own plan');
    expect([api.objects.get('a')!.n, (await author.json(['versions'])).length]).toEqual([1, 1]);
    await reviewer.run(['approve', id]);
    await author.run(['apply', '--approved', id]);
    expect(api.objects.get('a')!.n).toBe(2);

    workspace.write({ 'main.tf': restObject('a', 'n = 3') });
    expect((await workspace.attempt(['apply', '-auto-approve', '-lock=false'], writer)).code).toBe(1);
    expect(await author.json(['rejected'])).toMatchObject([{ actor: 'author', reason: 'unapproved' }]);
    expect(await message('write.unapproved', state)).toMatchObject({ data: { actor: 'author' } });
    await workspace.run(['taint', 'restapi_object.a']);
    expect(
      (await author.json(['versions'])).map(({ operation, unapproved }: any) => [operation, unapproved]),
    ).toEqual(['apply', 'apply', 'taint'].map((operation) => [operation, undefined]));
  });

  it('is recovered and resumed by a writer, unless the provider or an output has changed', async () => {
    const short = await Ledger.start(SHORT_LEASE);
    const own = await tokensOf(short, { author: 'writer', reviewer: 'writer' });
    const main = (output: string) => `${restObject('a', 'n = 1')}
      ${restObject('b', 'a = restapi_object.a.id')}
      output "ids" { value = "\${restapi_object.a.id}${output}\${restapi_object.b.id}" }`;
    const { api, workspace, state, author, approved, protect } = await reviewedStack(
      short,
      own,
      engine,
      main('-'),
    );
    await protect();
    const id = await approved();
    const hold = api.hold({ method: 'POST', skip: 1, times: 1 });
    const apply = author.spawn(['apply', '--approved', id]);
    await hold.reached;
    killEverything(apply);
    const killed = (await stoppedRun(short, state)).id;
    await author.run(['recover', '--yes']);
    expect((await author.attempt(['apply', '--approved', id])).stderr).toContain(`tfledger resume ${killed}`);

    const provider = workspace.read('provider.tf');
    workspace.write({
      'provider.tf': restapiRequirement() + api.provider('headers = { Tenant = "other" }'),
      'main.tf': main('+'),
    });
    const { stderr } = await author.attempt(['resume', killed, '--yes']);
    expect(stderr).toContain('provider.restapi: its block');
    expect(stderr).toContain('output.ids: create with other values');

    workspace.write({ 'provider.tf': provider, 'main.tf': main('-') });
    await author.run(['resume', killed, '--yes']);
    expect([...api.objects.keys()]).toEqual(['a', 'b']);
    expect((await workspace.state()).outputs.ids.value).toBe('a-b');
    const resumed = (await author.json(['runs'])).find(({ status }: any) => status === 'succeeded');
    expect(resumed).toMatchObject({ resumes: killed, approver: 'reviewer', approvedIn: id });
  });
});

describeWithTools(['terraform', 'git'], 'a protection', () => {
  it('demands its branch and a clean checkout of the apply, and yields to an admin with a reason', async () => {
    const { api, workspace, state, admin, author, approved, protect } = await stackOf(
      'terraform',
      restObject('a', 'n = 1'),
    );
    await protect('--branch', 'main', '--clean');
    const git = gitIn(workspace.dir);
    await commitAll(workspace.dir);
    await git.run(['checkout', '-qb', 'feature']);
    const id = await approved();
    workspace.write({ 'new.tf': '# Not committed' });
    expect((await author.attempt(['apply', '--approved', id])).stderr).toContain(
      'the branch main, and the plan was made on feature; a clean checkout, and it has uncommitted changes',
    );
    await git.run(['checkout', '-q', 'main']);
    await commitAll(workspace.dir);
    await author.run(['apply', '--approved', 'any']);
    expect((await author.run(['apply', '--approved', 'any'])).stderr).toContain('no approval is spent');

    workspace.write({ 'main.tf': restObject('a', 'n = 2') });
    expect((await author.attempt(['apply', '--yes', '--override', 'Outage'])).stderr).toContain(
      'writer role may not',
    );
    expect(api.objects.get('a')!.n).toBe(1);
    const overridden = runIn(await admin.run(['apply', '--yes', '--override', 'Outage']));
    expect(api.objects.get('a')!.n).toBe(2);
    expect(await message('protection.overridden', state)).toMatchObject({
      data: { actor: 'admin', note: 'Outage', run: { id: overridden } },
    });
    expect((await author.run(['run', overridden])).stdout).toMatch(
      /Protection overridden by admin at \S+: Outage/,
    );
  });

  it('takes a saved plan once its run is approved, also after it was refused', async () => {
    const { api, workspace, author, reviewer, plan, approved, protect } = await stackOf(
      'terraform',
      restObject('a', 'n = 1'),
    );
    await protect();
    const id = await plan('-out=a.plan');
    expect((await author.attempt(['apply', 'a.plan'])).stderr).toContain('this plan is not approved');
    await reviewer.run(['approve', id]);
    await author.run(['apply', 'a.plan']);

    workspace.write({ 'main.tf': restObject('a', 'n = 2') });
    const second = await approved('-out=a.plan');
    await author.run(['apply', 'a.plan']);
    expect(api.objects.get('a')!.n).toBe(2);
    expect((await author.json(['runs'])).slice(0, 2)).toMatchObject([
      { id: second, approver: 'reviewer', applier: 'author' },
      { approvedIn: id, planner: 'author', approver: 'reviewer' },
    ]);
  });

  it('lets an apply that holds the lock finish, and marks its version', async () => {
    const { api, workspace, author, protect } = await stackOf('terraform', restObject('a', 'n = 1'));
    await workspace.init();
    const hold = api.hold({ method: 'POST' });
    const apply = workspace.apply();
    await hold.reached;
    await protect();
    hold.release();
    await apply;
    expect((await author.json(['versions'])).at(-1)).toMatchObject({ objects: 1, unapproved: true });
  });

  it('on a mirrored state stops a recorded apply, and flags the plain engine', async () => {
    const {
      ledger: own,
      api,
      workspace,
      cli,
    } = await mirroredSite('terraform', await OTHER_BACKENDS.local.start());
    const { author: token } = await tokensOf(own, { author: 'writer' });
    const author = withToken(cli, token);
    await workspace.apply();
    await cli.run(['protect', 'pay']);
    workspace.write({ 'main.tf': things(api, 2, 'two') });
    const refused = await author.attempt(['apply', '--yes']);
    expect(api.requestsOf('PUT')).toEqual([]);
    await cli.run(['approve', runIn(refused)]);
    await author.run(['apply', '--approved', runIn(refused)]);

    workspace.write({ 'main.tf': things(api, 2, 'three') });
    await workspace.apply();
    await author.run(['plan']);
    expect((await cli.json(['versions'])).map(({ unapproved }: any) => unapproved)).toEqual([
      undefined,
      undefined,
      true,
    ]);
    expect((await own.api('/overview')).items).toMatchObject([{ protected: true, unapprovedWrites: 1 }]);
    expect(await cli.json(['query', 'SELECT version FROM versions WHERE unapproved'])).toEqual([
      { version: 3 },
    ]);
  });
});
