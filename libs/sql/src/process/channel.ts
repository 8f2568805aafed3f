import { readSync, writeSync } from 'node:fs';
import { inflateRawSync } from 'node:zlib';
import type { FromProcess, SqlFailure } from '../protocol.js';

const NEWLINE = 0x0a;
const buffer = Buffer.allocUnsafe(256 * 1024);

export class Refusal extends Error {
  constructor(
    override readonly cause: SqlFailure['cause'],
    message = '',
  ) {
    super(message);
  }
}

/** It blocks, since SQLite asks for values in the middle of a statement. The process ends when its server does. */
export function receive<Message>(): Message {
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== NEWLINE) {
    const length = readSync(0, buffer);
    if (length === 0) process.exit();
    chunks.push(Buffer.from(buffer.subarray(0, length)));
  }
  return JSON.parse(Buffer.concat(chunks).toString()) as Message;
}

export function ask<Answer>(message: FromProcess): Answer {
  const line = Buffer.from(`${JSON.stringify(message)}\n`);
  for (let written = 0; written < line.length;) written += writeSync(1, line, written);
  const answer = receive<Answer>();
  if ((answer as { stop?: true } | null)?.stop) throw new Refusal('stopped');
  return answer;
}

export function unpack<Item>(packed: string): Item[] {
  return JSON.parse(inflateRawSync(Buffer.from(packed, 'base64')).toString()) as Item[];
}
