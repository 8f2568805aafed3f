import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { getOrAdd } from '#core';
import { Directory } from '../mirror/directory.js';
import { Downloads } from '../mirror/downloads.js';
import { splitS3Url } from '../mirror/open-source.js';
import type { Connection } from '../mirror/s3/connection.js';
import type { LockPlace, TableLock } from '../mirror/s3/locks.js';

const CONCURRENCY = 8;

/** Reaches the backends that can be read without the engine. It connects once to each bucket. */
export class OldHomes {
  private readonly buckets = new Map<string, Promise<Connection>>();
  private readonly tables = new Map<string, Promise<DynamoDBClient>>();

  constructor(private readonly stop: AbortSignal) {}

  /** Undefined for a backend that only the engine can read. */
  async downloadsFor(location: string): Promise<Downloads | undefined> {
    if (location.startsWith('file://')) return new Downloads(new Directory('/', []), 1);
    const s3 = splitS3Url(location);
    if (!s3) return undefined;
    const { Bucket } = await import('../mirror/s3/bucket.js');
    const settings = { concurrency: CONCURRENCY, roots: [], stop: this.stop };
    return new Downloads(new Bucket(await this.connectionTo(s3.bucket), s3.key, settings), CONCURRENCY);
  }

  /** Undefined outside S3. */
  async locksOf(
    location: string,
    table: string | undefined,
  ): Promise<{ file: LockPlace; table?: TableLock } | undefined> {
    const s3 = splitS3Url(location);
    if (!s3) return undefined;
    const { connectToTables, lockFile, tableLock } = await import('../mirror/s3/locks.js');
    const connection = await this.connectionTo(s3.bucket);
    const file = lockFile(connection, s3.key);
    if (!table) return { file };
    const dynamo = await getOrAdd(this.tables, connection.region, () => connectToTables(connection));
    return { file, table: tableLock(dynamo, table, `${s3.bucket}/${s3.key}`) };
  }

  private connectionTo(bucket: string): Promise<Connection> {
    return getOrAdd(this.buckets, bucket, async () =>
      (await import('../mirror/s3/connection.js')).connect(bucket, CONCURRENCY),
    );
  }
}

/** What the backend holds now, as it is stored. */
export async function storedBytes(downloads: Downloads, location: string): Promise<Buffer | undefined> {
  const history = await downloads.source.historyAt(location);
  if (history?.obstacle) throw history.obstacle;
  const newest = history?.versions.at(-1);
  return history && newest && downloads.read(history.key, newest);
}
