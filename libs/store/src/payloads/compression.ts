import { promisify } from 'node:util';
import {
  brotliCompress,
  brotliCompressSync,
  brotliDecompress,
  brotliDecompressSync,
  constants,
  type BrotliOptions,
} from 'node:zlib';

/** Half of an append, so that a pack fits in one even when it does not compress. */
export const PACK_BYTES = 256 * 1024;

const QUALITY = 4;
const WINDOW_BITS = 19;

/** A hundred times slower, but it finds where the kind of content changes, and codes each stretch by itself. */
const TIGHT_QUALITY = 11;
const MAX_TIGHT_BYTES = 16 * 1024;

export type Compress = (bytes: Buffer) => Promise<Buffer>;

/** Under a millisecond of work, which is less than handing it to another thread takes. */
const MAX_AT_ONCE_BYTES = 64 * 1024;

export const compress: Compress = (bytes) =>
  bytes.length <= MAX_AT_ONCE_BYTES
    ? Promise.resolve(brotliCompressSync(bytes, optionsFor(QUALITY)))
    : compressAt(QUALITY, bytes);

/** For the little that a routine run adds. */
export const compressTightly: Compress = (bytes) =>
  compressAt(bytes.length <= MAX_TIGHT_BYTES ? TIGHT_QUALITY : QUALITY, bytes);

function optionsFor(quality: number): BrotliOptions {
  return {
    params: { [constants.BROTLI_PARAM_QUALITY]: quality, [constants.BROTLI_PARAM_LGWIN]: WINDOW_BITS },
  };
}

function compressAt(quality: number, bytes: Buffer): Promise<Buffer> {
  return promisify(brotliCompress)(bytes, optionsFor(quality));
}

/** The pack of a small change, which takes less time than handing it to another thread. */
const MAX_SMALL_PACK_BYTES = 4 * 1024;

const decompressElsewhere = promisify(brotliDecompress);

export async function decompress(bytes: Buffer): Promise<Buffer> {
  return bytes.length <= MAX_SMALL_PACK_BYTES
    ? brotliDecompressSync(bytes, { maxOutputLength: PACK_BYTES })
    : decompressElsewhere(bytes, { chunkSize: 64 * 1024, maxOutputLength: PACK_BYTES });
}
