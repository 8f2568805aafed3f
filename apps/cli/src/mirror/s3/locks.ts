import type { Readable } from 'node:stream';
import { DeleteItemCommand, DynamoDBClient, GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { DeleteObjectCommand, GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { s3Location } from '#terraform';
import { LOCK_SUFFIX } from '../writers.js';
import { readAtMost } from './bucket.js';
import { requestHandlerFor, type Connection } from './connection.js';
import { awsFailure, nameOfFailure } from './failures.js';

const MAX_LOCK_BYTES = 64 * 1024;

/** One of the two places where the engine's `s3` backend locks a state. No request here is given up on a signal. */
export interface LockPlace {
  readonly description: string;
  /** The lock's info, as JSON. */
  read(): Promise<string | undefined>;
  /** Does nothing if a lock stands. */
  put(info: string): Promise<void>;
  /** `info` is what was just read. */
  remove(info: string): Promise<void>;
}

function attempting(subject: string, permissions: string) {
  return async <Result>(request: Promise<Result>, ...expected: string[]): Promise<Result | undefined> => {
    try {
      return await request;
    } catch (error) {
      if (expected.includes(nameOfFailure(error))) return undefined;
      throw awsFailure(error, subject, permissions);
    }
  };
}

export function lockFile({ s3, bucket }: Connection, key: string): LockPlace {
  const object = { Bucket: bucket, Key: key + LOCK_SUFFIX };
  const description = s3Location(bucket, object.Key);
  const attempt = attempting(
    description,
    's3:ListBucket, and s3:GetObject, s3:PutObject and s3:DeleteObject on the lock file',
  );
  return {
    description,
    async read() {
      const reading = s3
        .send(new GetObjectCommand(object))
        .then(({ Body }) => readAtMost(Body as Readable, MAX_LOCK_BYTES));
      return (await attempt(reading, 'NoSuchKey'))?.toString();
    },
    async put(info) {
      const command = new PutObjectCommand({
        ...object,
        Body: info,
        ContentType: 'application/json',
        IfNoneMatch: '*',
      });
      await attempt(s3.send(command), 'PreconditionFailed', 'ConditionalRequestConflict');
    },
    remove: async () => void (await attempt(s3.send(new DeleteObjectCommand(object)))),
  };
}

/** The engine looks for the table in the bucket's region. */
export async function connectToTables({ region }: Connection): Promise<DynamoDBClient> {
  const endpoint = await new DynamoDBClient({ region }).config.serviceConfiguredEndpoint?.();
  return new DynamoDBClient({
    region,
    requestHandler: await requestHandlerFor(endpoint ?? `https://dynamodb.${region}.amazonaws.com`, 1),
  });
}

export interface TableLock extends LockPlace {
  /** Whether the table has the state's digest, which an engine that locks there writes with each version. */
  isInUse(): Promise<boolean>;
}

/** `path` is `BUCKET/KEY`. */
export function tableLock(dynamo: DynamoDBClient, table: string, path: string): TableLock {
  const description = `the DynamoDB table ${table}`;
  const attempt = attempting(description, 'dynamodb:GetItem, dynamodb:PutItem and dynamodb:DeleteItem');
  const item = async (id: string): Promise<Record<string, { S?: string }> | undefined> =>
    (
      await attempt(
        dynamo.send(
          new GetItemCommand({ TableName: table, Key: { LockID: { S: id } }, ConsistentRead: true }),
        ),
      )
    )?.Item;
  return {
    description,
    isInUse: async () => (await item(`${path}-md5`)) !== undefined,
    async read() {
      const found = await item(path);
      return found && (found.Info?.S ?? '');
    },
    async put(info) {
      const Item = { LockID: { S: path }, Info: { S: info } };
      const command = new PutItemCommand({
        TableName: table,
        Item,
        ConditionExpression: 'attribute_not_exists(LockID)',
      });
      await attempt(dynamo.send(command), 'ConditionalCheckFailedException');
    },
    async remove(info) {
      const command = new DeleteItemCommand({
        ...{ TableName: table, Key: { LockID: { S: path } } },
        ...{ ConditionExpression: 'Info = :info', ExpressionAttributeValues: { ':info': { S: info } } },
      });
      await attempt(dynamo.send(command), 'ConditionalCheckFailedException');
    },
  };
}
