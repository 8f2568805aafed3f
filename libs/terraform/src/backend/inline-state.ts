import type { Steps } from '#core';
import { JsonCursor, JsonFault, QUOTE } from '../json-cursor.js';

const MAX_DEPTH = 32;
/** In characters of base64, so a multiple of four. */
const SLICE = 1024 * 1024;

/** What counts of the cloud protocol's request for a new state version. */
export interface StateVersionRequest {
  /** In hex. */
  readonly md5?: string;
  readonly force: boolean;
  /** Absent in the engine's first try, which asks for an address to upload to. */
  readonly state?: Buffer;
}

/** A state may be larger than any string can be. */
function* decodeBase64(text: Buffer): Steps<Buffer> {
  const bytes = Buffer.allocUnsafe(Math.ceil(text.length * 0.75));
  let length = 0;
  for (let at = 0; at < text.length; at += SLICE) {
    length += bytes.write(text.toString('latin1', at, at + SLICE), length, 'base64');
    yield;
  }
  return bytes.subarray(0, length);
}

/** The engine escapes nothing in base64, so the end of a long text is searched for and not walked to. */
function takeText(cursor: JsonCursor): Buffer {
  const { bytes, offset } = cursor;
  const text = bytes.subarray(offset + 1, bytes.indexOf(QUOTE, offset + 1));
  if (bytes[offset + 1 + text.length] === QUOTE && !text.includes('\\')) cursor.offset += text.length + 2;
  else return Buffer.from(cursor.readString());
  return text;
}

function* membersAt(cursor: JsonCursor, [step, ...rest]: readonly string[]): Generator<string> {
  for (const key of cursor.members()) {
    if (step === undefined) yield key;
    else if (key === step) yield* membersAt(cursor, rest);
    else cursor.skipValue();
  }
}

/**
 * Undefined if the body is no such request. Beside an encrypted state, OpenTofu sends the outputs and the whole state in
 * clear. Those are passed over, so that no value is ever made of them.
 */
export function* readStateVersionRequest(body: Buffer): Steps<StateVersionRequest | undefined> {
  const cursor = new JsonCursor(body, MAX_DEPTH);
  const texts = new Map<string, Buffer>();
  let force = false;
  try {
    for (const name of membersAt(cursor, ['data', 'attributes'])) {
      if (cursor.peek() === QUOTE) texts.set(name, takeText(cursor));
      else if (name === 'force') force = cursor.readText() === 'true';
      else cursor.skipValue();
    }
    cursor.expectEnd();
  } catch (error) {
    if (error instanceof JsonFault) return undefined;
    throw error;
  }
  const state = texts.get('state');
  const md5 = texts.get('md5')?.toString('latin1', 0, 64);
  return { md5, force, state: state && (yield* decodeBase64(state)) };
}
