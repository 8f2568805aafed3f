import { orUndefined } from '#core';
import type { Part } from './part.js';
import { ProtoMessage } from '../plugin/protobuf.js';

/** What begins an object of a plan's JSON, an entry of `relevant_attributes`, and the plan's sections. */
const JSON_CUTS =
  /\{"(?:address|resource)":|"(?:planned_values|resource_drift|resource_changes|output_changes|prior_state|configuration|relevant_attributes|checks)":/g;
/** Near the start of each instance and check result of a state, however it is indented. */
const STATE_CUTS = /"(?:schema_version|outputs|resources|check_results|object_kind|object_addr)":/g;

/** Only flags follow it up to the last brace, so it is the plan's own and no attribute. */
const TIMESTAMP = /(?<=,"timestamp":")[\w:.+-]*(?="(?:,"\w+":(?:true|false))*\}\s*$)/;
const TAIL_BYTES = 256;

const TIMESTAMP_FIELD = 21;
const ZIP = { entry: 0x04034b50, headerBytes: 30, sizeAt: 18, nameLengthAt: 26, extraLengthAt: 28 } as const;
// eslint-disable-next-line no-control-regex -- the signature of an entry in a zip's directory
const DIRECTORY_CUTS = /PK\x01\x02/g;

/** A cut in an odd place costs only sharing, so nothing is parsed. */
function* cutBefore(bytes: Buffer, cuts: RegExp): Generator<Part, void> {
  let start = 0;
  for (const { index } of bytes.toString('latin1').matchAll(cuts)) {
    yield { bytes: bytes.subarray(start, index) };
    start = index;
  }
  yield { bytes: bytes.subarray(start) };
}

/** A plan's JSON in three: before its timestamp, the timestamp, and after it. Old engines write none. */
export function aroundTimestamp(json: Buffer): [before: Buffer, timestamp: Buffer, after: Buffer] {
  const tail = Math.max(json.length - TAIL_BYTES, 0);
  const found = TIMESTAMP.exec(json.toString('latin1', tail));
  const start = found ? tail + found.index : json.length;
  const end = start + (found?.[0].length ?? 0);
  return [json.subarray(0, start), json.subarray(start, end), json.subarray(end)];
}

/** Joined, the parts are the bytes that were given, whatever those are. */
export function* planJsonParts(json: Buffer): Generator<Part> {
  const [before, timestamp, after] = aroundTimestamp(json);
  yield* cutBefore(before, JSON_CUTS);
  yield { bytes: timestamp, literal: true };
  yield { bytes: after };
}

function* entryParts(name: string, content: Buffer): Generator<Part, void, void> {
  if (name === 'tfstate' || name === 'tfstate-prev') return yield* cutBefore(content, STATE_CUTS);
  // The engine lists the changes in another order each time.
  const fields = name === 'tfplan' ? orUndefined(() => ProtoMessage.parse(content).fields) : undefined;
  if (!fields) return yield { bytes: content };
  for (const { number, raw } of fields) yield { bytes: raw, literal: number === TIMESTAMP_FIELD };
}

/** The same for a plan file. It shares well when it is as `PlanFile.toBytes` writes it. */
export function* planFileParts(zip: Buffer): Generator<Part> {
  let at = 0;
  while (at + ZIP.headerBytes <= zip.length && zip.readUInt32LE(at) === ZIP.entry) {
    const nameEnd = at + ZIP.headerBytes + zip.readUInt16LE(at + ZIP.nameLengthAt);
    const start = nameEnd + zip.readUInt16LE(at + ZIP.extraLengthAt);
    const end = start + zip.readUInt32LE(at + ZIP.sizeAt);
    const name = zip.toString('latin1', at + ZIP.headerBytes, nameEnd);
    // The checksum of `tfplan`, here and in the directory, covers the timestamp.
    yield { bytes: zip.subarray(at, start), literal: name === 'tfplan' };
    yield* entryParts(name, zip.subarray(start, end));
    at = end;
  }
  for (const { bytes } of cutBefore(zip.subarray(at), DIRECTORY_CUTS))
    yield { bytes, literal: bytes.toString('latin1').endsWith('tfplan') };
}
