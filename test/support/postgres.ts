import { chownSync } from 'node:fs';
import pg from 'pg';
import { onCleanup, tempDir } from './cleanup.js';
import { freePort } from './network.js';
import { Program, type RunningProcess, type RunOptions } from './process.js';
import { POSTGRES_USER, requireTool } from './tools.js';

/** A real PostgreSQL server on loopback, with its default durability. */
export class Postgres {
  private process!: RunningProcess;
  private databases = 0;

  private constructor(
    readonly port: number,
    private readonly options: RunOptions,
  ) {}

  static async start(): Promise<Postgres> {
    const dir = tempDir('postgres');
    if (POSTGRES_USER) chownSync(dir, POSTGRES_USER.uid, POSTGRES_USER.gid);
    const options = { ...POSTGRES_USER, cwd: dir, env: { PGDATA: dir, LC_ALL: 'C' }, server: true };
    const initdb = new Program([requireTool('initdb')], options);
    await initdb.run(['--username=postgres', '--auth=trust', '--encoding=UTF8', '--no-sync']);
    const postgres = new Postgres(await freePort(), options);
    await postgres.resume();
    return postgres;
  }

  /** Creates an empty database and returns its URL. */
  async createDatabase(): Promise<string> {
    const name = `test_${++this.databases}`;
    const client = new pg.Client(this.url('postgres'));
    await client.connect();
    await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
    return this.url(name);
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
    await this.process.waitForOutput(/ready to accept connections/);
  }

  private url(database: string): string {
    return `postgres://postgres@127.0.0.1:${this.port}/${database}`;
  }
}
