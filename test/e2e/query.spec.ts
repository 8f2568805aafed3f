import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LedgerClient } from '#client';
import { Ledger, tempDir, tempFile } from '../support/index.js';
import { stateText } from '../support/state-files.js';

const COUNTING = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';
const PLAIN = 'a-value-that-is-no-secret';
const DAY_MS = 86_400_000;

const estate = (objects: Record<string, object>, serial = 1) =>
  stateText(Object.fromEntries(Object.entries(objects).map(([at, attributes]) => [at, { attributes }])), {
    serial,
  });

describe('tfledger query', () => {
  let ledger: Ledger;
  beforeAll(async () => {
    ledger = await Ledger.start();
    const world = { cidr_blocks: ['0.0.0.0/0'], protocol: 'tcp', from_port: 22, to_port: 22 };
    await ledger.writeState(
      'prod/web',
      estate({
        'aws_s3_bucket.logs': { bucket: 'logs', versioning: [{ enabled: false }] },
        'aws_s3_bucket.inline': { bucket: 'inline', versioning: [{ enabled: true }] },
        'aws_s3_bucket.data': { bucket: 'Payments-data', versioning: [{ enabled: false }] },
        'aws_s3_bucket_versioning.data': {
          bucket: 'Payments-data',
          versioning_configuration: [{ status: 'Enabled' }],
        },
        'aws_security_group.ssh': {
          id: 'sg-1',
          ingress: [world, { ...world, cidr_blocks: ['10.0.0.0/8'], from_port: 80 }],
        },
        'aws_security_group_rule.out': { ...world, type: 'egress', security_group_id: 'sg-1' },
        'aws_vpc_security_group_ingress_rule.v6': {
          ...{
            cidr_ipv6: '::/0',
            ip_protocol: 'tcp',
            from_port: 443,
            to_port: 443,
            security_group_id: 'sg-1',
          },
        },
        'module.net.aws_vpc.main': { id: '=HYPERLINK("x")', note: 'red\u001b[31m,\n"two"' },
      }),
    );
  });

  const example = async (name: string) =>
    (await ledger.cli.json(['query', '--example', name])).map(Object.values);

  it('answers the six examples', async () => {
    const lastTuesday = new Date(
      Date.now() - ((new Date().getUTCDay() + 4) % 7) * DAY_MS - DAY_MS,
    ).toISOString();
    await ledger.api(`/states/prod%2Fold/imports?time=${lastTuesday}`, {
      body: estate({ 'x.a': { id: '1' } }),
    });
    expect(await example('unversioned-buckets')).toEqual([['prod/web', 'aws_s3_bucket.logs', 'logs']]);
    expect(await example('open-to-the-world')).toEqual([
      ['prod/web', 'aws_security_group.ssh', 'sg-1', 'tcp', 22, 22],
      ['prod/web', 'aws_vpc_security_group_ingress_rule.v6', 'sg-1', 'tcp', 443, 443],
    ]);
    expect(await example('provider-version')).toEqual([['prod/web', null, null]]);
    expect(await example('module-users')).toEqual([['prod/web', 'module.net', null, null]]);
    expect(await example('last-tuesday')).toEqual([
      [lastTuesday, 'prod/old', 'x.a', 'created', 'id', null, '"1"', 'admin', null],
    ]);
    expect((await example('named-payments')).map((row: string[]) => row[1])).toEqual([
      'aws_s3_bucket.data',
      'aws_s3_bucket_versioning.data',
    ]);
    const { stdout } = await ledger.cli.run(['query', '--tables']);
    expect(stdout.match(/^--example /gm)).toHaveLength(6);
  });

  it('prints a table, JSON lines and CSV, in which text stays text', async () => {
    const sql = `SELECT attributes ->> '$.id' AS "=id", attributes ->> '$.note' AS note, -1 AS n, NULL AS none, ' @x' AS at
      FROM resources WHERE type = 'aws_vpc'`;
    const printed = async (...flags: string[]) => (await ledger.cli.run(['query', sql, ...flags])).stdout;
    expect((await printed()).split('\n')[1]).toBe(
      '=HYPERLINK("x")  red\\u001b[31m,\\u000a"two"  -1  NULL   @x',
    );
    expect(JSON.parse(await printed('--jsonl'))).toMatchObject({
      note: 'red\u001b[31m,\n"two"',
      n: -1,
      none: null,
    });
    expect(await printed('--csv')).toBe(
      `"'=id","note","n","none","at"\r\n"'=HYPERLINK(""x"")","red\u001b[31m,\n""two""",-1,,"' @x"\r\n`,
    );
    expect(await ledger.cli.json(['query', 'SELECT 1 WHERE FALSE'])).toEqual([]);
  });

  it('takes the SQL from a file as editors save it, or from its input', async () => {
    const sql = "-- caf\u00e9\r\nSELECT 'caf\u00e9' AS word;\r\n";
    for (const encoding of ['utf8', 'utf16le'] as const) {
      const file = tempFile('a.sql', Buffer.from(`\ufeff${sql}`, encoding));
      expect(await ledger.cli.json(['query', '--file', file])).toEqual([{ word: 'caf\u00e9' }]);
    }
    expect(await ledger.cli.json(['query', '-'], { input: sql })).toEqual([{ word: 'caf\u00e9' }]);
  });
});

describe('the limits of a query', () => {
  let ledger: Ledger;
  let client: LedgerClient;
  const temporary = tempDir('tmp');
  beforeAll(async () => {
    ledger = await Ledger.start({
      ...{ TFLEDGER_QUERY_SECONDS: '5', TFLEDGER_QUERY_MEMORY_MB: '200', TFLEDGER_QUERY_ROWS: '200000' },
      ...{ TFLEDGER_QUERY_CONCURRENCY: '1', TMPDIR: temporary, SQLITE_TMPDIR: temporary },
    });
    client = new LedgerClient({ url: ledger.url, token: ledger.token });
    await ledger.writeState('a', estate({ 'x.a': { id: PLAIN } }));
  });

  const ask = (sql: string) => client.query.run({ sql });

  afterEach(async () => {
    expect((await ask("SELECT attributes ->> '$.id' AS id FROM resources")).rows).toEqual([{ id: PLAIN }]);
  });

  it('end one that runs too long, while the server goes on and others are told to wait', async () => {
    const endless = ask(`${COUNTING} SELECT count(*) FROM n`).catch((error: unknown) => error);
    await ledger.writeState('b', estate({}));
    const others = await Promise.allSettled(Array.from({ length: 20 }, () => ask('SELECT 1')));
    expect(await endless).toMatchObject({
      code: 'query_time_limit',
      message: expect.stringContaining('5 s'),
    });
    const refused = others.flatMap((one) => (one.status === 'rejected' ? [one.reason.code] : []));
    expect(new Set(refused)).toEqual(new Set(['query_concurrency_limit']));
  });

  it('end a sort that does not fit, which never goes to disk', async () => {
    const sort = `${COUNTING} SELECT attributes || hex(zeroblob(50000)) || i FROM n, resources ORDER BY 1`;
    await expect(ask(sort)).rejects.toMatchObject({
      code: 'query_memory_limit',
      message: expect.stringContaining('200 MB'),
    });
    expect(readdirSync(temporary)).toEqual([]);
    for (const name of readdirSync(ledger.dataDir))
      expect(readFileSync(join(ledger.dataDir, name)).includes(PLAIN)).toBe(false);
  });

  it('let rows stream, and never let a part pass for the whole', async () => {
    const sql = `${COUNTING} SELECT i FROM n`;
    expect((await ask(`${sql} LIMIT 200000`)).rows.at(-1)).toEqual({ i: 200000 });
    const { code, stdout, stderr } = await ledger.cli.attempt(['query', sql, '--jsonl']);
    expect([code, stdout.slice(0, 8)]).toEqual([1, '{"i":1}\n']);
    expect(stderr).toContain('limit of 200000 rows');
    const body = await (await ledger.fetch('/api/v1/query', { body: { sql } })).text();
    expect(() => JSON.parse(body)).toThrow();
  });

  it('are freed by a reader that leaves', async () => {
    for await (const row of await client.query.stream({
      sql: `${COUNTING} SELECT i, hex(zeroblob(5000)) FROM n`,
    })) {
      expect(row.i).toBe(1);
      break;
    }
  });
});
