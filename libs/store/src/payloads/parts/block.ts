import { decode, encode } from '@msgpack/msgpack';
import { isWholeMsgpack, orUndefined } from '#core';
import { PACK_BYTES } from '../compression.js';

/** A longer part is cut, so that it fits a block and a change in it costs no more than this. */
export const MAX_PART_BYTES = 32 * 1024;

/** The most that MessagePack puts before a list or a byte string. */
const HEADER_BYTES = 5;

/** The parts in one pack. */
export type Block = readonly Uint8Array[];

/** Groups parts, in their order, into as few blocks as hold them. */
export function blocksOf(parts: Iterable<Uint8Array>): Block[] {
  const blocks: Uint8Array[][] = [];
  let room = 0;
  for (const part of parts) {
    if (part.length + HEADER_BYTES > room) {
      blocks.push([]);
      room = PACK_BYTES - HEADER_BYTES;
    }
    blocks.at(-1)?.push(part);
    room -= part.length + HEADER_BYTES;
  }
  return blocks;
}

export function encodeBlock(block: Block): Buffer {
  return Buffer.from(encode(block));
}

/** Undefined if the bytes are no block. */
export function decodeBlock(bytes: Buffer): Block | undefined {
  const parts = orUndefined(() => isWholeMsgpack(bytes) && decode(bytes));
  return Array.isArray(parts) && parts.every((part) => part instanceof Uint8Array) ? parts : undefined;
}
