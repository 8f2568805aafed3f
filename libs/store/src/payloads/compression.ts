import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';

/** Half of an append, so that a pack fits in one even when it does not compress. */
export const PACK_BYTES = 256 * 1024;

const QUALITY = 4;
const WINDOW_BITS = 19;

export function compress(bytes: Buffer): Promise<Buffer> {
  return promisify(brotliCompress)(bytes, {
    params: { [constants.BROTLI_PARAM_QUALITY]: QUALITY, [constants.BROTLI_PARAM_LGWIN]: WINDOW_BITS },
  });
}

export function decompress(bytes: Buffer): Promise<Buffer> {
  return promisify(brotliDecompress)(bytes, { chunkSize: 64 * 1024, maxOutputLength: PACK_BYTES });
}
