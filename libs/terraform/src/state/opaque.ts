import { JsonCursor, JsonFault, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from '../json-cursor.js';
import type { OpaqueState } from './scanned-state.js';
import type { ShapeFault } from './state-cursor.js';

type Cause = Pick<OpaqueState, 'reason' | 'detail'>;
/** The top-level fields, each with its text if it is a scalar. */
type Fields = Map<string, string>;

const MAX_SERIAL = 2n ** 64n - 1n;
const PLAN_FIELDS = ['planned_values', 'resource_changes', 'prior_state', 'configuration'];
const NEWLINE = 0x0a;
const SIGNATURES: readonly (Cause & { readonly hex: string })[] = [
  { hex: '504b0304', reason: 'plan', detail: 'It is a zip archive, such as a saved plan, not a state.' },
  { hex: '1f8b', reason: 'invalid-json', detail: 'It is compressed with gzip.' },
  {
    hex: 'efbbbf',
    reason: 'invalid-json',
    detail: 'It starts with a byte-order mark, which JSON does not allow.',
  },
  { hex: 'fffe', reason: 'invalid-json', detail: 'It is encoded as UTF-16, not UTF-8.' },
  { hex: 'feff', reason: 'invalid-json', detail: 'It is encoded as UTF-16, not UTF-8.' },
];

export function isSerial(text: string): boolean {
  return /^\d{1,20}$/.test(text) && BigInt(text) <= MAX_SERIAL;
}

/** Says why bytes are not a readable state. It names the kind of file if it can, and else the place of the error. */
export function describeOpaque(bytes: Buffer, maxDepth: number, shape?: ShapeFault): OpaqueState {
  const fields: Fields = new Map();
  const fault = readFields(bytes, maxDepth, fields);
  const serial = fields.get('serial') ?? '';
  const lineage = fields.get('lineage') ?? '';
  return {
    kind: 'opaque',
    bytes,
    serial: isSerial(serial) ? serial : undefined,
    lineage: (lineage.charCodeAt(0) === QUOTE && (JSON.parse(lineage) as string)) || undefined,
    ...(fault ? causeOfFault(bytes, fault, maxDepth) : (otherFormat(fields) ?? causeOfShape(bytes, shape))),
  };
}

function readFields(bytes: Buffer, maxDepth: number, fields: Fields): JsonFault | undefined {
  const cursor = new JsonCursor(bytes, maxDepth);
  const readField = (key: string): void => {
    const isScalar = cursor.peek() !== OPEN_OBJECT && cursor.peek() !== OPEN_ARRAY;
    const isWanted = isScalar && ['version', 'serial', 'lineage'].includes(key);
    if (!isWanted) cursor.skipValue();
    fields.set(key, isWanted ? cursor.readText() : '');
  };
  try {
    if (cursor.peek() === OPEN_OBJECT) cursor.readMembers(readField);
    else cursor.skipValue();
    cursor.expectEnd();
    return undefined;
  } catch (error) {
    if (error instanceof JsonFault) return error;
    throw error;
  }
}

function place(bytes: Buffer, offset: number): string {
  let line = 1;
  for (let at = 0; at < offset; at++) if (bytes[at] === NEWLINE) line++;
  return `line ${line}, byte ${offset}`;
}

function causeOfFault(bytes: Buffer, { reason, offset }: JsonFault, maxDepth: number): Cause {
  const known = SIGNATURES.find(({ hex }) => bytes.toString('hex', 0, 4).startsWith(hex));
  if (known) return { reason: known.reason, detail: known.detail };
  const where = place(bytes, offset);
  switch (reason) {
    case 'truncated':
      return { reason, detail: offset === 0 ? 'It is empty.' : `It is cut off at ${where}.` };
    case 'too-deep':
      return { reason, detail: `It is nested more than ${maxDepth} levels deep at ${where}.` };
    case 'invalid-json':
      return { reason, detail: `It is not valid JSON at ${where}.` };
  }
}

function otherFormat(fields: Fields): Cause | undefined {
  if (fields.has('encrypted_data')) return { reason: 'encrypted', detail: 'It is encrypted by OpenTofu.' };
  const version = fields.get('version') ?? '';
  if (!/^\d{1,9}$/.test(version)) {
    if (PLAN_FIELDS.some((field) => fields.has(field)))
      return { reason: 'plan', detail: 'It is a plan, not a state.' };
    const detail = fields.has('format_version')
      ? 'It is the output of "show -json", which leaves out parts of the state; "state pull" prints the state itself.'
      : 'It is JSON, but has no state format "version".';
    return { reason: 'not-a-state', detail };
  }
  if (version !== '3' && version !== '4') {
    return {
      reason: 'unsupported-version',
      detail: `It has state format ${version}; formats 3 and 4 are understood.`,
    };
  }
  return undefined;
}

function causeOfShape(bytes: Buffer, shape: ShapeFault | undefined): Cause {
  // A well-formed file of format 3 is refused only for holding a backend and nothing else.
  const detail = shape
    ? `${shape.message}, at ${place(bytes, shape.offset)}.`
    : 'It is .terraform/terraform.tfstate, which holds only backend settings; "state pull" prints the state itself.';
  return { reason: 'not-a-state', detail };
}
