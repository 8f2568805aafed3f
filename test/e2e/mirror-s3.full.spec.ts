import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { deleteObject, frontOf, putObject, versionTimes } from '../support/buckets.js';
import { describeWithTools, Ledger, stateOf, waitFor, Workspace } from '../support/index.js';
import { BUCKET, S3_SETTINGS, s3Request, startS3 } from '../support/other-backends.js';

const SOURCE = `s3://${BUCKET}`;
const data = (input: string) => ({ 'main.tf': `resource "terraform_data" "a" { input = "${input}" }` });
const numbered = (serial: number) => stateOf(serial, { a: { id: 'a', serial } });
/** S3's times have whole seconds. */
const nextSecond = () => sleep(1000);

async function estate() {
  const [ledger, s3] = await Promise.all([Ledger.start(), startS3()]);
  const front = await frontOf(s3.moto);
  const cli = ledger.cli.with({ env: front.env });
  const versions = (state: string) => ledger.cli.json<any[]>(['versions', '--state', state]);
  const serials = async (state: string) => (await versions(state)).map(({ serial }) => serial);
  const put = (key: string, body: string | Buffer, options = {}) => putObject(s3.moto, key, body, options);
  return { ledger, s3, moto: s3.moto, front, cli, versions, serials, put };
}

describeWithTools(['moto_server'], 'mirroring a bucket', () => {
  it('finds every state, skips and lists the rest, and only reads', async () => {
    const { ledger, moto, front, cli, serials, put } = await estate();
    await ledger.writeState('hosted', numbered(1));
    for (const serial of [1, 2]) await put('net/terraform.tfstate', numbered(serial));
    // Unlike S3, moto lists delete markers apart, so only their time can place them.
    await nextSecond();
    await deleteObject(moto, 'net/terraform.tfstate');
    await put('net/terraform.tfstate', numbered(3));
    // A deleted state does not take the name of a living one, though it is listed first.
    await put('net.tfstate', numbered(1));
    await deleteObject(moto, 'net.tfstate');
    await put('gone.tfstate', numbered(1));
    await deleteObject(moto, 'gone.tfstate');
    for (const key of [
      'env:/prod/net/terraform.tfstate',
      'ws/dev/net/terraform.tfstate',
      'env:/prod/no suffix+é',
      'hosted.tfstate',
      'a*.tfstate',
    ])
      await put(key, numbered(1));
    await put('big.zip', Buffer.alloc(3_000_000, 7));
    await put('package.json', '{"version": 3}');

    const byPrefix = await cli.json([
      'mirror',
      `${SOURCE}/net/`,
      '--workspace-key-prefix',
      'ws',
      '--into',
      'x/',
    ]);
    expect(byPrefix.map(({ state, added }: any) => [state, added])).toEqual([
      ['x/net@prod', 1],
      ['x/net', 3],
      ['x/net@dev', 1],
    ]);
    expect(await ledger.eventTypes('x/net')).toContain('StateDeleted');
    expect(await serials('x/net')).toEqual([1, 2, 3]);

    await ledger.cli.run(['delete', '--state', 'x/net', '--yes']);
    await ledger.cli.run(['purge', '--state', 'x/net', '--yes']);
    const all = await cli.json(['mirror', SOURCE]);
    expect(
      Object.fromEntries(
        all.map((one: any) => [one.location.slice(SOURCE.length + 1), one.code ?? one.state]),
      ),
    ).toEqual({
      'a*.tfstate': 'bad_state_name',
      'big.zip': 'not_importable',
      'env:/prod/net/terraform.tfstate': 'x/net@prod',
      'env:/prod/no suffix+é': 'no suffix+é@prod',
      'gone.tfstate': 'gone',
      'hosted.tfstate': 'state_hosted',
      'net.tfstate': 'other_location',
      'net/terraform.tfstate': 'net',
      'package.json': 'not_importable',
      'ws/dev/net/terraform.tfstate': 'x/net@dev',
    });
    expect((await ledger.cli.json(['states'])).map(({ name }: any) => name)).toEqual([
      'hosted',
      'net',
      'no suffix+é@prod',
      'x/net@dev',
      'x/net@prod',
    ]);
    expect(String(await ledger.download('/api/v1/states/net/raw?at=2'))).toBe(numbered(2));
    expect(front.requests.filter(({ url }) => url.includes('big.zip'))).toMatchObject([
      { range: 'bytes=0-16383' },
    ]);
    expect(new Set(front.requests.map(({ method }) => method))).toEqual(new Set(['HEAD', 'GET']));
    expect((await cli.attempt(['mirror', 's3://absent'])).stderr).toMatch(/^Error: There is no such bucket/);
  });

  it('passes a version only if it cannot be had, and says so', async () => {
    const { front, cli, serials, put } = await estate();
    const ids: string[] = [];
    for (const serial of [1, 2, 3, 4, 5, 6, 7]) {
      const headers = serial === 2 ? { 'x-amz-storage-class': 'GLACIER' } : {};
      ids.push(
        await put('a.tfstate', serial === 4 ? numbered(4).slice(0, 99) : numbered(serial), { headers }),
      );
    }
    await put('b.tfstate', numbered(1));
    const faults = new Map<string, [number, string]>([
      [ids[2]!, [403, 'AccessDenied']],
      [ids[5]!, [400, 'ExpiredToken']],
    ]);
    front.fault = ({ url }) => [...faults].find(([id]) => url!.includes(id))?.[1];

    const first = await cli.attempt(['mirror', SOURCE, '--json']);
    expect(first.code).toBe(1);
    expect(JSON.parse(first.stdout)).toMatchObject([
      {
        status: 'failed',
        code: 'aws_credentials',
        leftOut: [
          { id: ids[1], code: 'version_archived' },
          { id: ids[2], code: 'source_denied' },
          { id: ids[3], code: 'not_importable' },
        ],
      },
      { state: 'b', added: 1 },
    ]);
    expect(first.stderr).toContain(`left out the version ${ids[2]}`);

    faults.set(ids[5]!, [503, 'SlowDown']);
    expect((await cli.attempt(['mirror', SOURCE])).stdout).toContain('Failed s3://estate/a.tfstate');
    expect(await serials('a')).toEqual([1, 5]);
    faults.clear();
    await cli.run(['mirror', SOURCE]);
    expect(await serials('a')).toEqual([1, 5, 6, 7]);
  });

  it('goes on after a kill, over several pages, and beside a second mirror', async () => {
    const { ledger, front, cli, serials, put } = await estate();
    const all = Array.from({ length: 30 }, (_, index) => index + 1);
    const ids = [];
    for (const serial of all) ids.push(await put('a.tfstate', numbered(serial)));
    const stuck = ids[20]!;
    front.fault = (request) => {
      if (request.url!.includes('versions')) request.url += '&max-keys=7';
      return request.url!.includes(stuck) && new Promise(() => undefined);
    };
    const killed = cli.spawn(['mirror', SOURCE]);
    await waitFor('20 versions', async () => (await ledger.api('/states')).items[0]?.version === 20);
    await killed.kill();
    const interrupted = cli.spawn(['mirror', SOURCE]);
    await waitFor(
      'the second try',
      () => front.requests.filter(({ url }) => url.includes(stuck)).length === 2,
    );
    await interrupted.kill('SIGINT');
    expect(await interrupted.finished).toMatchObject({
      code: 130,
      stderr: expect.stringContaining('goes on from here'),
    });

    front.fault = undefined;
    await Promise.all([cli.run(['mirror', SOURCE]), cli.run(['mirror', SOURCE])]);
    expect(await serials('a')).toEqual(all);
    expect(front.requests.filter(({ url }) => url.includes(ids[3]!))).toHaveLength(1);
  });

  it('follows a bucket without versions through an outage, and one whose newest version is removed', async () => {
    const { moto, front, cli, serials, put } = await estate();
    const bucket = 'plain';
    await s3Request(moto, bucket, { method: 'PUT' });
    await put('a.tfstate', numbered(1), { bucket });
    await put('notes.txt', 'text', { bucket });
    const follower = cli.spawn(['mirror', `s3://${bucket}`, '--follow', '--interval', '1s']);
    await follower.waitForOutput(/Following/);
    front.fault = () => [500, 'InternalError'];
    await put('a.tfstate', numbered(2), { bucket });
    await follower.waitForOutput(/Trying again/);
    front.fault = undefined;
    await follower.waitForOutput(/Following[^]*Following/);
    await follower.kill('SIGINT');
    expect((await follower.finished).code).toBe(0);
    expect(await serials('a')).toEqual([1, 2]);
    expect(front.requests.filter(({ url }) => url.includes('notes.txt'))).toHaveLength(1);

    await put('b.tfstate', numbered(1));
    const version = await put('b.tfstate', numbered(2));
    await cli.run(['mirror', SOURCE]);
    await deleteObject(moto, 'b.tfstate', { version });
    await cli.run(['mirror', SOURCE]);
    expect(await serials('b')).toEqual([1, 2, 1]);
  });

  it("finds the bucket's region with one request", async () => {
    const { front, cli, put } = await estate();
    for (const serial of [1, 2]) await put('a.tfstate', numbered(serial));
    let redirects = 0;
    front.fault = ({ headers }) => {
      if (headers.authorization!.includes('/eu-west-1/')) return undefined;
      redirects++;
      return [301, 'PermanentRedirect', { 'x-amz-bucket-region': 'eu-west-1' }];
    };
    expect(await cli.run(['mirror', SOURCE])).toMatchObject({ stderr: '[1] a: 2 versions added\n' });
    expect(redirects).toBe(1);
  });

  it('is alone in loading the SDK', async () => {
    const { ledger, cli } = await estate();
    const loadsSdk = async (args: string[], program = cli) => {
      const { stderr } = await program.attempt(args, { env: { NODE_DEBUG: 'esm' } });
      const files = new Set(stderr.match(/file:\/\/\S+?\/dist\/bundle\/[\w-]+\.js/g));
      expect(files.size).toBeGreaterThan(1);
      return [...files].some((file) => readFileSync(new URL(file), 'utf8').includes('AWS4-HMAC-SHA256'));
    };
    expect(await loadsSdk(['mirror', SOURCE])).toBe(true);
    await ledger.kill();
    // With no server running, a command starts one in its own process.
    for (const args of [['--help'], ['states'], ['mirror', '.']])
      expect(await loadsSdk(args, ledger.localCli)).toBe(false);
  });

  it('keeps up when versioning is suspended', async () => {
    const { moto, cli, serials, put } = await estate();
    await put('a.tfstate', numbered(1));
    await cli.run(['mirror', SOURCE]);
    const body = Buffer.from('<VersioningConfiguration><Status>Suspended</Status></VersioningConfiguration>');
    await s3Request(moto, `${BUCKET}?versioning`, { method: 'PUT', body });
    for (const serial of [2, 3]) {
      await put('a.tfstate', numbered(serial));
      await cli.run(['mirror', SOURCE]);
    }
    expect(await serials('a')).toEqual([1, 2, 3]);
  });
});

describeWithTools(['moto_server', 'terraform', 'tofu'], 'mirroring what engines wrote', () => {
  it('gives versions their time and who, once each, whether a run or the mirror sees them first', async () => {
    const { ledger, s3, moto, cli, versions } = await estate();
    const workspace = new Workspace('terraform', {
      files: { 'backend.tf': await s3.block('pay') },
      env: s3.env,
    });
    const apply = async (input: string, recorded: boolean, ...flags: string[]) => {
      workspace.write(data(input));
      await nextSecond();
      await (recorded ? ledger.cliIn(workspace) : workspace).run(['apply', '-auto-approve', ...flags]);
    };
    await workspace.init();
    await apply('one', false);
    await apply('two', false, '-lock=false');
    await cli.run(['mirror', SOURCE]);
    await apply('three', true);
    await apply('four', false);
    await nextSecond();
    await ledger.cliIn(workspace).run(['plan']);
    expect((await versions('pay')).at(-1)).toMatchObject({ copied: { timeKnown: false } });
    expect(await cli.json(['mirror', SOURCE])).toMatchObject([{ added: 0, known: 2, leftOut: [] }]);

    const locked = { who: expect.stringContaining(`@${hostname()}`), operation: 'apply' };
    const found = await versions('pay');
    expect(found).toMatchObject([
      locked,
      {},
      { ...locked, runId: expect.any(String) },
      { ...locked, copied: { timeKnown: true } },
    ]);
    expect([found[1].who, found[1].operation]).toEqual([undefined, undefined]);
    expect(found.map(({ time }) => time)).toEqual(await versionTimes(moto, 'pay/terraform.tfstate'));
  });

  it('says what to do about history from before the first recorded run', async () => {
    const { ledger, s3, cli, versions } = await estate();
    const workspace = new Workspace('tofu', { files: { 'backend.tf': await s3.block('pay') }, env: s3.env });
    await workspace.init();
    for (const input of ['one', 'two']) {
      workspace.write(data(input));
      await workspace.apply();
    }
    await ledger.cliIn(workspace).run(['plan', '--state', 'mine']);
    expect((await cli.run(['mirror', SOURCE])).stdout).toMatch(
      /mine: 1 version left out[^]*"tfledger purge"/,
    );
    for (const command of ['delete', 'purge']) await cli.run([command, '--state', 'mine', '--yes']);
    await cli.run(['mirror', SOURCE]);
    expect(await versions('pay')).toHaveLength(2);
  });

  it('links states and hides their secrets, whichever is mirrored first', async () => {
    const secret = 'plain-looking-word';
    const { s3, front } = await estate();
    const config = JSON.stringify({ ...S3_SETTINGS, key: 'db/terraform.tfstate' });
    const roots = {
      db: `variable "password" {
             default   = "${secret}"
             sensitive = true
           }
           resource "terraform_data" "db" { input = var.password }
           output "id" { value = terraform_data.db.id }
           output "word" { value = nonsensitive(var.password) }`,
      app: `data "terraform_remote_state" "db" {
              backend = "s3"
              config  = ${config}
            }
            resource "terraform_data" "app" { input = data.terraform_remote_state.db.outputs }`,
    };
    for (const [key, text] of Object.entries(roots)) {
      const workspace = new Workspace('terraform', {
        files: { 'backend.tf': await s3.block(key), 'main.tf': text },
        env: s3.env,
      });
      await workspace.init();
      await workspace.apply();
    }
    for (const order of [
      ['db', 'app'],
      ['app', 'db'],
    ]) {
      const cli = (await Ledger.start()).cli.with({ env: front.env });
      const shown = async () => (await cli.run(['show', 'terraform_data.app', '--state', 'app'])).stdout;
      await cli.run(['mirror', `${SOURCE}/${order[0]}/`]);
      // Alone, the consumer does not tell that it is a secret.
      if (order[0] === 'app') expect(await shown()).toContain(secret);
      await cli.run(['mirror', `${SOURCE}/${order[1]}/`]);
      expect(await cli.json(['links', '--state', 'db'])).toMatchObject([
        {
          producer: 'db',
          consumer: 'app',
          location: `${SOURCE}/db/terraform.tfstate`,
          dependants: ['terraform_data.app'],
        },
      ]);
      expect((await cli.run(['impact', 'terraform_data.db', '--state', 'db'])).stdout).toContain(
        'app reads this state as data.terraform_remote_state.db',
      );
      expect(await shown()).not.toContain(secret);
    }
  });
});
