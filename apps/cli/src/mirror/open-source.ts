import { LedgerError } from '#core';
import { Directory } from './directory.js';
import type { Source, SourceSettings } from './source.js';

/** A key is not percent-encoded, so this is no URL to parse. */
export function splitS3Url(url: string): { bucket: string; key: string } | undefined {
  const [, bucket, key = ''] = /^s3:\/\/([^/]+)(?:\/(.*))?$/s.exec(url) ?? [];
  return bucket === undefined ? undefined : { bucket, key };
}

export async function openSource(given: string, settings: SourceSettings): Promise<Source> {
  const s3 = splitS3Url(given);
  if (s3) {
    const [{ connect }, { Bucket }] = await Promise.all([
      import('./s3/connection.js'),
      import('./s3/bucket.js'),
    ]);
    return new Bucket(await connect(s3.bucket, settings.concurrency), s3.key, settings);
  }
  const path = given.replace(/^file:\/\//, '');
  if (path !== '' && !/^\w+:\/\//.test(path)) return Directory.open(path, settings.roots);
  throw new LedgerError('invalid', 'bad_source', `"${given}" is neither a bucket in S3 nor a directory.`, {
    remedy:
      'Write s3://BUCKET[/PREFIX] or a path. For any other backend, "tfledger plan" in its directory starts the history.',
  });
}
