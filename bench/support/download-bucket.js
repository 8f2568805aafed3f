// Lists a bucket and downloads every version with the SDK, keeping nothing. It prints how many there were.
import { GetObjectCommand, ListObjectVersionsCommand, S3Client } from '@aws-sdk/client-s3';

const [Bucket, concurrency] = process.argv.slice(2);
const s3 = new S3Client({ forcePathStyle: true });

async function* versions() {
  let page = {};
  do {
    const markers = { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker };
    page = await s3.send(new ListObjectVersionsCommand({ Bucket, ...markers }));
    yield* page.Versions;
  } while (page.IsTruncated);
}

const all = versions();
let count = 0;
async function download() {
  for await (const { Key, VersionId } of all) {
    await (await s3.send(new GetObjectCommand({ Bucket, Key, VersionId }))).Body.transformToByteArray();
    count++;
  }
}
await Promise.all(Array.from({ length: Number(concurrency) }, download));
console.log(count);
