import { deleteObject, frontOf, putObject } from '../support/buckets.js';
import { describeWithTools, type Engine, Ledger, lockInfo, stateOf, Workspace } from '../support/index.js';
import { BUCKET, LOCK_TABLE, S3_SETTINGS, startS3 } from '../support/other-backends.js';

const data = (input: string) => ({ 'main.tf': `resource "terraform_data" "a" { input = "${input}" }` });
const inputOf = (state: string | Buffer | undefined) =>
  JSON.parse(String(state)).resources[0].instances[0].attributes.input.value;

describeWithTools(['moto_server', 'terraform', 'tofu'], 'migrating from S3', () => {
  it.each([
    ['terraform', 'file'],
    ['terraform', 'dynamodb'],
    ['tofu', 'file'],
    ['tofu', 'dynamodb'],
  ] as [Engine, 'file' | 'dynamodb'][])(
    'stops old pipelines, and is undone (%s, %s)',
    async (engine, locks) => {
      const [ledger, s3] = await Promise.all([Ledger.start(), startS3(locks)]);
      const old = new Workspace(engine, {
        files: { 'backend.tf': await s3.block('pay'), ...data('one') },
        env: s3.env,
      });
      const cli = ledger.cliIn(old);
      await old.init();
      await old.apply();
      await cli.run(['mirror', `s3://${BUCKET}`]);
      old.write(data('two'));
      await old.apply();

      const table = locks === 'dynamodb' ? ['--lock-table', LOCK_TABLE] : [];
      if (table.length > 0)
        expect((await cli.attempt(['migrate'])).stderr).toMatch(/no sign of lock files[^]*Not confirmed/);
      expect(await cli.json(['migrate', ...table, '--dry-run'])).toMatchObject([
        { status: 'ready', warnings: [] },
      ]);
      expect(await s3.isLocked!('pay')).toBe(false);
      expect(await cli.json(['migrate', ...table])).toMatchObject([
        { state: 'pay', status: 'migrated', version: 2, warnings: [] },
      ]);
      expect(await cli.json(['migrate', ...table])).toMatchObject([{ status: 'unchanged' }]);

      old.write(data('too late'));
      const stopped = await old.attempt(['apply', '-auto-approve']);
      expect([stopped.code, inputOf(await s3.read('pay'))]).toEqual([1, 'two']);
      expect(stopped.stderr.replace(/\s+/g, ' ')).toContain(
        `This state has moved to tfledger at ${ledger.url}, as pay.`,
      );

      const hosted = ledger.workspace(engine, 'pay', data('three'));
      await hosted.init();
      expect((await hosted.apply()).stdout).toContain('0 added, 1 changed');

      // Without the SDK's credentials the engine releases the lock.
      const env = engine === 'tofu' ? { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined } : {};
      expect(await cli.json(['migrate', '--undo'], { env })).toMatchObject([
        { status: 'undone', locks: [expect.any(String)] },
      ]);
      expect([inputOf(await s3.read('pay')), await s3.isLocked!('pay')]).toEqual(['three', false]);
      old.write(data('four'));
      await old.apply();
      expect(await cli.json(['mirror', `s3://${BUCKET}`])).toMatchObject([
        { status: 'current', added: 1, leftOut: [] },
      ]);
      expect(inputOf((await cli.run(['export'])).stdout)).toBe('four');
    },
  );

  it("moves a scope, lists consumers, and leaves others' locks and none of its own after a failure", async () => {
    const [ledger, s3] = await Promise.all([Ledger.start(), startS3()]);
    const front = await frontOf(s3.moto);
    const cli = ledger.cli.with({ env: front.env });
    const key = (name: string) => `${name}/terraform.tfstate`;
    for (const name of ['p/busy', 'p/db', 'p/flaky']) {
      await putObject(s3.moto, key(name), stateOf(1, {}));
      await putObject(
        s3.moto,
        `${key(name)}.tflock`,
        JSON.stringify(lockInfo('OperationTypeApply', 'ann@ci')),
      );
      if (name !== 'p/busy') await deleteObject(s3.moto, `${key(name)}.tflock`);
    }
    const reading = `data "terraform_remote_state" "db" {
      backend = "s3"
      config  = ${JSON.stringify({ ...S3_SETTINGS, key: key('p/db') })}
    }`;
    const app = new Workspace('terraform', {
      files: { 'backend.tf': await s3.block('app'), 'main.tf': reading },
      env: s3.env,
    });
    await app.init();
    await app.apply();
    await cli.run(['mirror', `s3://${BUCKET}`]);

    const unread = await putObject(s3.moto, key('p/flaky'), stateOf(2, {}));
    front.fault = ({ url }) => url!.includes(unread) && [403, 'AccessDenied'];
    const first = await cli.attempt(['migrate', '--scope', 'p/*', '--json']);
    expect([first.code, JSON.parse(first.stdout)]).toMatchObject([
      1,
      [
        { state: 'p/busy', status: 'failed', reason: expect.stringContaining('locked by ann@ci') },
        {
          state: 'p/db',
          status: 'migrated',
          consumers: [{ state: 'app', address: 'data.terraform_remote_state.db' }],
        },
        { state: 'p/flaky', status: 'failed', code: 'source_denied' },
      ],
    ]);
    expect(await Promise.all(['p/busy', 'p/db', 'p/flaky', 'app'].map(s3.isLocked!))).toEqual([
      true,
      true,
      false,
      false,
    ]);

    front.fault = undefined;
    await deleteObject(s3.moto, `${key('p/busy')}.tflock`);
    expect((await cli.run(['migrate', '--scope', 'p/*'])).stdout).toMatch(
      /p\/db is hosted already[^]*app: data.terraform_remote_state.db/,
    );
    expect(String(await ledger.readState('p/flaky'))).toBe(stateOf(2, {}));

    const other = (await Ledger.start()).cli.with({ env: front.env });
    await other.run(['mirror', `s3://${BUCKET}/p/db`]);
    expect((await other.attempt(['migrate', '--state', 'p/db'])).stderr).toMatch(
      /two homes[^]*Not confirmed/,
    );
  });

  it("finishes an undo whose release failed, and then leaves another's lock", async () => {
    const [ledger, s3] = await Promise.all([Ledger.start(), startS3()]);
    const front = await frontOf(s3.moto);
    const old = new Workspace('terraform', {
      files: { 'backend.tf': await s3.block('pay'), ...data('one') },
      env: { ...s3.env, ...front.env },
    });
    const cli = ledger.cliIn(old);
    await cli.run(['apply', '-auto-approve']);
    await cli.run(['migrate']);
    front.fault = ({ method }) => method === 'DELETE' && [403, 'AccessDenied'];
    expect((await cli.attempt(['migrate', '--undo'])).stderr).toContain('could not unlock');
    front.fault = undefined;
    expect(await cli.json(['migrate', '--undo'])).toMatchObject([
      { status: 'unchanged', locks: [expect.any(String)] },
    ]);
    expect(await s3.isLocked!('pay')).toBe(false);

    await putObject(s3.moto, 'pay/terraform.tfstate.tflock', JSON.stringify(lockInfo()));
    expect(await cli.json(['migrate', '--undo'])).toMatchObject([{ locks: [] }]);
    expect(await s3.isLocked!('pay')).toBe(true);
  });
});
