import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import {
  Injectable,
  SetMetadata,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import { finalize, type Observable } from 'rxjs';
import { hasCode, isJsonObject, LedgerError, orUndefined } from '#core';
import { breathing, fileBuffer, hashed, type HashedBytes } from '#store';
import { SMALL_BODY_BYTES, UploadBudget, type UploadShare } from './upload-budget.js';

const OWN_BODY = Symbol('reads own body');
const MAX_JSON_BYTES = 64 * 1024;

/** A sender that has died must not keep its share of the budget from the others. */
const MAX_SILENCE_MS = 30_000;

const shares = new WeakMap<FastifyRequest, UploadShare>();

/** For a handler that calls `readBody` itself. Every other route takes small JSON. */
export const ReadsOwnBody = (): MethodDecorator => SetMetadata(OWN_BODY, true);

export interface BodyLimit {
  readonly bytes: number;
  readonly remedy: string;
}

export function stateLimit({ maxStateBytes }: { readonly maxStateBytes: number }): BodyLimit {
  return { bytes: maxStateBytes, remedy: 'Raise TFLEDGER_MAX_STATE_MB on the server, or split the state.' };
}

export function tooLarge({ bytes, remedy }: BodyLimit): LedgerError {
  const size = bytes >= 2 ** 20 ? `${bytes / 2 ** 20} MB` : `${bytes / 2 ** 10} kB`;
  return new LedgerError('too-large', 'body_too_large', `The request is larger than the limit of ${size}.`, {
    remedy,
  });
}

function badBody(code: string, message: string, remedy = 'Send the request again.'): LedgerError {
  return new LedgerError('invalid', code, message, { remedy });
}

async function* chunksOf({ raw }: FastifyRequest): AsyncGenerator<Buffer> {
  const watch = (): NodeJS.Timeout => setTimeout(() => raw.destroy(), MAX_SILENCE_MS);
  let silence = watch();
  try {
    for await (const chunk of raw.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      clearTimeout(silence);
      yield chunk;
      silence = watch();
    }
  } catch (error) {
    throw raw.destroyed ? badBody('body_cut_off', 'The request was cut off.') : error;
  } finally {
    clearTimeout(silence);
  }
}

/** Hashes each chunk while the next is on its way. */
async function receive(request: FastifyRequest, limit: BodyLimit): Promise<HashedBytes> {
  const declared = Number(request.headers['content-length'] ?? 0);
  if (declared > limit.bytes) throw tooLarge(limit);
  const share = shares.get(request);
  await share?.reserve(declared);
  const hash = createHash('md5');
  // With a declared length, chunks go straight to their place, so a large state is in memory once.
  const whole = declared > 0 ? fileBuffer(declared) : undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  const breathe = breathing();
  for await (const chunk of chunksOf(request)) {
    if (whole) chunk.copy(whole, size);
    else chunks.push(chunk);
    hash.update(chunk);
    if ((size += chunk.length) > limit.bytes) throw tooLarge(limit);
    if (!whole && size > SMALL_BODY_BYTES) await share?.reserveUnknown();
    // A fast sender's megabytes would otherwise be hashed in one turn of the event loop.
    if (size > SMALL_BODY_BYTES) await breathe();
  }
  return { bytes: whole?.subarray(0, size) ?? Buffer.concat(chunks), md5: hash.digest() };
}

async function decodeContent(sent: HashedBytes, encoding: string, limit: BodyLimit): Promise<HashedBytes> {
  if (encoding === 'identity') return sent;
  if (encoding !== 'gzip')
    throw badBody('bad_encoding', 'The Content-Encoding is not known.', 'Use gzip or none.');
  try {
    return await hashed(await promisify(gunzip)(sent.bytes, { maxOutputLength: limit.bytes }));
  } catch (error) {
    throw hasCode(error, 'ERR_BUFFER_TOO_LARGE')
      ? tooLarge(limit)
      : badBody('bad_encoding', 'The body is not valid gzip.');
  }
}

/** The request's body, unzipped, and checked against its Content-MD5. */
export async function readBody(request: FastifyRequest, limit: BodyLimit): Promise<HashedBytes> {
  const sent = await receive(request, limit);
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'gzip') await shares.get(request)?.reserveUnknown();
  const body = await decodeContent(sent, encoding, limit);
  const claimed = request.headers['content-md5'];
  // A proxy that zips a body may leave the engine's checksum as it was.
  if (claimed === undefined || [sent, body].some(({ md5 }) => md5.toString('base64') === claimed))
    return body;
  throw badBody('checksum_mismatch', 'The body does not match its Content-MD5.');
}

function parseObject(bytes: Buffer): object {
  // Terraform's force-unlock is typed as JSON, and empty.
  if (bytes.length === 0) return {};
  const value = orUndefined((): unknown => JSON.parse(bytes.toString()));
  if (isJsonObject(value)) return value;
  throw badBody('bad_json', 'The body is not a JSON object.', 'See /api/v1/docs for what the route takes.');
}

/** Interceptors run after guards, so no byte of a body is kept for a caller who is not let in. */
@Injectable()
export class JsonBodyInterceptor implements NestInterceptor {
  constructor(
    private readonly reflector: Reflector,
    private readonly budget: UploadBudget,
  ) {}

  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    if (this.reflector.get(OWN_BODY, context.getHandler())) {
      const share = this.budget.share();
      shares.set(request, share);
      return next.handle().pipe(finalize(() => share.release()));
    }
    if (request.method !== 'GET') {
      const { bytes } = await readBody(request, { bytes: MAX_JSON_BYTES, remedy: 'Send less.' });
      request.body = parseObject(bytes);
    }
    return next.handle();
  }
}
