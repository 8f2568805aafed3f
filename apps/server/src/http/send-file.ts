import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import type { FastifyReply } from 'fastify';
import { isLoopback } from '../network.js';

const MIN_ZIPPED_BYTES = 256;

/** On loopback, zipping more than this takes longer than sending it. */
const MAX_ZIPPED_ON_LOOPBACK = 1024 * 1024;

function worthZipping({ request }: FastifyReply, size: number): boolean {
  const accepted = /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/.test(String(request.headers['accept-encoding']));
  const loopback = isLoopback(request.socket.remoteAddress);
  return accepted && size >= MIN_ZIPPED_BYTES && (!loopback || size <= MAX_ZIPPED_ON_LOOPBACK);
}

/** Sends stored bytes as they are, zipped in transit where that helps. */
export async function sendFile(reply: FastifyReply, bytes: Buffer, type = 'application/json'): Promise<void> {
  reply.type(type).header('vary', 'accept-encoding');
  if (!worthZipping(reply, bytes.length)) return void reply.send(bytes);
  const zipped = await promisify(gzip)(bytes, { level: constants.Z_BEST_SPEED });
  reply.header('content-encoding', 'gzip').send(zipped);
}
