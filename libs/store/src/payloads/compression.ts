import { promisify } from 'node:util';
import { brotliCompress, brotliCompressSync, brotliDecompress, constants } from 'node:zlib';

/** Half of an append, so that a pack fits in one even when it does not compress. */
export const PACK_BYTES = 256 * 1024;

const QUALITY = 4;
const WINDOW_BITS = 19;

/** A hundred times slower, but it finds where the kind of content changes, and codes each stretch by itself. */
const TIGHT_QUALITY = 11;
const MAX_TIGHT_BYTES = 16 * 1024;

/** Compressing this much takes less time than handing it to another thread and waiting for the answer. */
const MAX_INLINE_BYTES = 8 * 1024;

export type Compress = (bytes: Buffer) => Promise<Buffer>;

export const compress: Compress = (bytes) => compressAt(QUALITY, bytes);

/** For the little that a routine run adds. */
export const compressTightly: Compress = (bytes) =>
  compressAt(bytes.length <= MAX_TIGHT_BYTES ? TIGHT_QUALITY : QUALITY, bytes);

function compressAt(quality: number, bytes: Buffer): Promise<Buffer> {
  const params = { [constants.BROTLI_PARAM_QUALITY]: quality, [constants.BROTLI_PARAM_LGWIN]: WINDOW_BITS };
  return quality === QUALITY && bytes.length <= MAX_INLINE_BYTES
    ? Promise.resolve(brotliCompressSync(bytes, { params }))
    : promisify(brotliCompress)(bytes, { params });
}

export function decompress(bytes: Buffer): Promise<Buffer> {
  return promisify(brotliDecompress)(bytes, { chunkSize: 64 * 1024, maxOutputLength: PACK_BYTES });
}
