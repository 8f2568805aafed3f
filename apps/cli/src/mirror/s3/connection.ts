import { HeadBucketCommand, S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import { thirdPartyAgent } from '#local';
import { s3Server } from '#terraform';

/** S3 tells any caller there where a bucket is. */
const FALLBACK_REGION = 'us-east-1';
const TIMEOUTS = { connectionTimeout: 10_000, socketTimeout: 60_000 };

export interface Connection {
  readonly bucket: string;
  readonly s3: S3Client;
  readonly region: string;
  readonly server: string;
}

/** The SDK ignores HTTPS_PROXY, which the engine obeys. */
export async function requestHandlerFor(
  endpoint: string,
  maxSockets: number,
): Promise<S3ClientConfig['requestHandler']> {
  const agent = (URL.canParse(endpoint) && (await thirdPartyAgent(new URL(endpoint)))) || {
    keepAlive: true,
    maxSockets,
  };
  return { ...TIMEOUTS, httpAgent: agent, httpsAgent: agent };
}

/** Even a refusal names the region. Any real trouble shows at the next request. */
async function regionOf(bucket: string, config: S3ClientConfig): Promise<string | undefined> {
  const s3 = new S3Client({ ...config, maxAttempts: 1 });
  try {
    return (await s3.send(new HeadBucketCommand({ Bucket: bucket }))).BucketRegion;
  } catch (error) {
    return (error as { $response?: { headers?: Record<string, string> } }).$response?.headers?.[
      'x-amz-bucket-region'
    ];
  }
}

/** Credentials, region and endpoint come from wherever the SDK looks for them. */
export async function connect(bucket: string, concurrency: number): Promise<Connection> {
  // The SDK is bundled, so its advice to upgrade Node for the sake of its later releases is not the user's concern.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const { config: found } = new S3Client();
  const [given, endpoint] = await Promise.all([
    found.region().catch(() => FALLBACK_REGION),
    found.serviceConfiguredEndpoint?.(),
  ]);
  const config: S3ClientConfig = {
    region: given,
    // Other servers seldom have a host name for each bucket.
    forcePathStyle: endpoint !== undefined,
    requestHandler: await requestHandlerFor(
      endpoint ?? `https://${bucket}.s3.${given}.amazonaws.com`,
      concurrency + 1,
    ),
  };
  // Following a redirect costs a second request every time, so it is left for when this has failed.
  const region = (await regionOf(bucket, config)) ?? given;
  return {
    bucket,
    region,
    server: s3Server(endpoint),
    s3: new S3Client({ ...config, region, followRegionRedirects: true }),
  };
}
