import type { Readable } from 'node:stream';
import {
  GetObjectCommand,
  ListObjectVersionsCommand,
  type ListObjectVersionsOutput,
} from '@aws-sdk/client-s3';
import { Semaphore } from 'async-mutex';
import { LedgerError } from '#core';
import { s3Location } from '#terraform';
import { nameOfObject, splitWorkspace } from '../names.js';
import {
  changedMeanwhile,
  type History,
  type Source,
  type SourceSettings,
  type StoredVersion,
} from '../source.js';
import { LOCK_SUFFIX } from '../writers.js';
import type { Connection } from './connection.js';
import { awsFailure, nameOfFailure } from './failures.js';
import { byBytes, entriesOf, idsInOrder, objectsOf, type Entry, type ListedObject } from './listing.js';

const MAX_PAGE_BYTES = 64 * 1024 * 1024;
const TO_READ = 's3:GetObject and s3:GetObjectVersion, and kms:Decrypt for a KMS key';

type Page = ListObjectVersionsOutput & { readonly ids: readonly string[] };

/** Stops reading at `limit`, which also ends the download. */
export async function readAtMost(body: Readable, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((length += chunk.length) > limit) break;
  }
  return Buffer.concat(chunks, Math.min(length, limit));
}

/** The objects under a prefix, in every workspace. */
export class Bucket implements Source {
  readonly url: string;
  readonly server: string;
  private readonly requests: Semaphore;

  constructor(
    private readonly connection: Connection,
    private readonly prefix: string,
    private readonly settings: SourceSettings,
  ) {
    this.url = s3Location(connection.bucket, prefix);
    this.server = connection.server;
    this.requests = new Semaphore(settings.concurrency);
  }

  async *histories(): AsyncGenerator<History> {
    const { prefix } = this;
    yield* this.under(prefix);
    const apart = this.settings.roots.filter((root) => !root.startsWith(prefix) && !prefix.startsWith(root));
    for (const root of apart) {
      for await (const page of this.pages(root, '/')) {
        for (const { Prefix: workspace = '' } of page.CommonPrefixes ?? [])
          yield* this.under(workspace + prefix);
      }
    }
  }

  covers(location: string): boolean {
    const key = this.keyOf(location);
    return (
      key !== undefined &&
      [key, splitWorkspace(key, this.settings.roots).key].some((one) => one.startsWith(this.prefix))
    );
  }

  async historyAt(location: string): Promise<History | undefined> {
    const key = this.keyOf(location) ?? '';
    for await (const object of objectsOf(this.entries(key, key + LOCK_SUFFIX)))
      if (object.key === key) return this.historyOf(object);
    return undefined;
  }

  read(key: string, { handle, etag, size }: StoredVersion, length?: number): Promise<Buffer> {
    const { s3, bucket } = this.connection;
    const range = length === undefined ? undefined : `bytes=0-${length - 1}`;
    const command = new GetObjectCommand({
      Bucket: bucket,
      Key: key,
      VersionId: handle || undefined,
      IfMatch: etag,
      Range: range,
    });
    return this.requests.runExclusive(async () => {
      try {
        const { Body } = await s3.send(command, { abortSignal: this.settings.stop });
        const bytes = await readAtMost(Body as Readable, length ?? size + 1);
        if (length === undefined && bytes.length !== size) throw changedMeanwhile();
        return bytes;
      } catch (error) {
        throw etag !== undefined && /^NoSuch(Key|Version)$/.test(nameOfFailure(error))
          ? changedMeanwhile()
          : awsFailure(error, 'it', TO_READ);
      }
    });
  }

  private keyOf(location: string): string | undefined {
    const start = s3Location(this.connection.bucket, '');
    return location.startsWith(start) ? location.slice(start.length) : undefined;
  }

  private historyOf(object: ListedObject): History {
    return {
      ...object,
      location: s3Location(this.connection.bucket, object.key),
      name: nameOfObject(object.key, this.settings.roots),
    };
  }

  private async *under(prefix: string): AsyncGenerator<History> {
    for await (const object of objectsOf(this.entries(prefix))) {
      // The console makes such an object for each folder.
      if (!object.key.endsWith('/')) yield this.historyOf(object);
    }
  }

  /** It ends with the page that goes beyond `lastKey`. */
  private async *entries(prefix: string, lastKey?: string): AsyncGenerator<Entry[]> {
    for await (const page of this.pages(prefix)) {
      const entries = entriesOf(page, page.ids);
      yield entries;
      if (lastKey !== undefined && byBytes(entries.at(-1)?.key ?? '', lastKey) > 0) return;
    }
  }

  private async *pages(prefix: string, delimiter?: string): AsyncGenerator<Page> {
    let page: Page | undefined;
    do {
      const previous: Page | undefined = page;
      yield (page = await this.page(prefix, delimiter, previous));
      if (
        page.IsTruncated &&
        page.NextKeyMarker === previous?.NextKeyMarker &&
        page.NextVersionIdMarker === previous?.NextVersionIdMarker
      )
        throw new LedgerError(
          'invalid',
          'source_refused',
          `The listing of ${this.url} does not move on to its next page.`,
        );
    } while (page.IsTruncated);
  }

  private async page(
    prefix: string,
    delimiter: string | undefined,
    previous: Page | undefined,
  ): Promise<Page> {
    const { s3, bucket } = this.connection;
    const command = new ListObjectVersionsCommand({
      ...{ Bucket: bucket, Prefix: prefix, Delimiter: delimiter },
      ...{ KeyMarker: previous?.NextKeyMarker, VersionIdMarker: previous?.NextVersionIdMarker || undefined },
    });
    let ids: string[] = [];
    command.middlewareStack.add(
      (next) => async (request) => {
        const result = await next(request);
        const response = result.response as { body: Readable | Buffer };
        response.body = await readAtMost(response.body as Readable, MAX_PAGE_BYTES);
        ids = idsInOrder(response.body.toString());
        return result;
      },
      { step: 'deserialize', priority: 'low' },
    );
    try {
      return { ...(await s3.send(command, { abortSignal: this.settings.stop })), ids };
    } catch (error) {
      throw awsFailure(error, s3Location(bucket, prefix), 's3:ListBucketVersions on the bucket');
    }
  }
}
