import { chownSync, copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { onCleanup, tempDir } from './cleanup.js';
import { freePort } from './network.js';
import { Program, type RunningProcess, type RunOptions } from './process.js';
import { POSTGRES_USER, requireTool } from './tools.js';
import { waitFor } from './wait.js';

/** The options of a program that runs as PostgreSQL's user, in a new folder. */
function inOwnFolder(): RunOptions & { cwd: string } {
  const dir = tempDir('postgres');
  if (POSTGRES_USER) chownSync(dir, POSTGRES_USER.uid, POSTGRES_USER.gid);
  return { ...POSTGRES_USER, cwd: dir, env: { PGDATA: dir, LC_ALL: 'C' }, server: true };
}

/** A real PostgreSQL server on loopback, with its default durability. */
export class Postgres {
  private process!: RunningProcess;
  private databases = 0;

  private constructor(
    readonly port: number,
    private readonly options: RunOptions,
  ) {}

  static async start(): Promise<Postgres> {
    const options = inOwnFolder();
    const initdb = new Program([requireTool('initdb')], options);
    await initdb.run(['--username=postgres', '--auth=trust', '--encoding=UTF8', '--no-sync']);
    const postgres = new Postgres(await freePort(), options);
    await postgres.resume();
    return postgres;
  }

  /** Creates an empty database and returns its URL. */
  async createDatabase(): Promise<string> {
    const name = `test_${++this.databases}`;
    await this.query(`CREATE DATABASE ${name}`);
    return this.url(name);
  }

  async query(sql: string): Promise<any[]> {
    const client = new pg.Client(this.url('postgres'));
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }

  /** A standby, for which every commit from now on waits. */
  async startSynchronousStandby(): Promise<Postgres> {
    const options = inOwnFolder();
    const copy = ['--dbname', this.url('postgres'), '--pgdata', options.cwd, '--write-recovery-conf'];
    await new Program([requireTool('pg_basebackup')], options).run([
      ...copy,
      '--checkpoint=fast',
      '--no-sync',
    ]);
    const standby = new Postgres(await freePort(), options);
    await standby.resume();
    await this.query(`ALTER SYSTEM SET synchronous_standby_names = '*'`);
    await this.query('SELECT pg_reload_conf()');
    const synchronous = `SELECT FROM pg_stat_replication WHERE sync_state = 'sync'`;
    await waitFor('the standby', async () => (await this.query(synchronous)).length);
    return standby;
  }

  /** From now on it refuses connections without TLS. */
  async requireTls(files: { cert: string; key: string }): Promise<void> {
    const dir = this.options.cwd!;
    for (const [from, name] of [
      [files.cert, 'server.crt'],
      [files.key, 'server.key'],
    ] as const) {
      copyFileSync(from, join(dir, name));
      if (POSTGRES_USER) chownSync(join(dir, name), POSTGRES_USER.uid, POSTGRES_USER.gid);
    }
    writeFileSync(join(dir, 'pg_hba.conf'), 'hostssl all all 127.0.0.1/32 trust\n');
    writeFileSync(join(dir, 'postgresql.auto.conf'), 'ssl = on\n');
    await this.stop();
    await this.resume();
  }

  /** Starts PgBouncer in front of it, and returns its port. */
  async startPooler(mode: 'session' | 'transaction'): Promise<number> {
    const [options, port] = [inOwnFolder(), await freePort()];
    const settings = {
      listen_addr: '127.0.0.1',
      listen_port: port,
      unix_socket_dir: '',
      auth_type: 'any',
      pool_mode: mode,
    };
    const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}`);
    const ini = [
      '[databases]',
      `* = host=127.0.0.1 port=${this.port} user=postgres`,
      '[pgbouncer]',
      ...lines,
    ];
    writeFileSync(join(options.cwd, 'pgbouncer.ini'), ini.join('\n'));
    await new Program([requireTool('pgbouncer')], options)
      .spawn(['pgbouncer.ini'])
      .waitForOutput(/process up/);
    return port;
  }

  /** Stops at once, as in a crash. */
  stop(): Promise<void> {
    return this.process.kill('SIGQUIT');
  }

  /** Starts on the same port and data. Like everything a test starts, it then ends with that test. */
  async resume(): Promise<void> {
    const postgres = new Program([requireTool('postgres')], this.options);
    this.process = postgres.spawn(['-h', '127.0.0.1', '-p', String(this.port), '-k', '']);
    // SIGKILL would leave its shared memory behind.
    onCleanup(() => this.stop());
    await this.process.waitForOutput(/ready to accept (read-only )?connections/);
  }

  private url(database: string): string {
    return `postgres://postgres@127.0.0.1:${this.port}/${database}`;
  }
}
