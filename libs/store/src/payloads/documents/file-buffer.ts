/** glibc gives a block above 32 MB straight back to the system. Smaller ones leave holes in its heap. */
const RETURNED_BYTES = 33 * 1024 * 1024;

/** The holes that smaller files leave are small too, and V8 would count all their padding as garbage. */
const MIN_PADDED_BYTES = 8 * 1024 * 1024;

/** Uninitialised room for a whole file. The padding is never touched, so it takes no memory. */
export function fileBuffer(size: number): Buffer {
  if (size < MIN_PADDED_BYTES) return Buffer.allocUnsafe(size);
  return Buffer.allocUnsafe(Math.max(size, RETURNED_BYTES)).subarray(0, size);
}
