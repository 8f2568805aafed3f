import { hasCode, isJsonObject, LedgerError, parseJson } from '#core';
import { parsePathPattern, parseTarget } from '#terraform';
import { MAX_BATCH_RECORDS, type RecordBatch, type RecordedObject, type RunRecord } from './records.js';

type Check = (value: unknown) => boolean;
type Shape = Readonly<Record<string, Check>>;

const text: Check = (value) => typeof value === 'string';
const flag: Check = (value) => typeof value === 'boolean';
const count: Check = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const amount: Check = (value) => typeof value === 'number' && Math.abs(value) < 8e15;
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const oneOf =
  (...words: string[]): Check =>
  (value) =>
    words.includes(value as string);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const readBy =
  (parse: (text: string) => unknown): Check =>
  (value) => {
    try {
      return typeof value === 'string' && parse(value) !== undefined;
    } catch {
      return false;
    }
  };
const faultIn = (value: Record<string, unknown>, fields: Shape): string | undefined =>
  Object.keys(fields).find((name) => !fields[name]?.(value[name]));
const shaped =
  (fields: Shape): Check =>
  (value) =>
    isJsonObject(value) && faultIn(value, fields) === undefined;

const path = listOf((step) => text(step) || (isJsonObject(step) && (text(step.key) || count(step.key))));
const pattern = readBy(parsePathPattern);
const VALUE: Shape = {
  value: (value) => value === null || isJsonObject(value),
  unknown: optional(listOf(path)),
  sensitive: optional(listOf(path)),
};
const value = optional(shaped(VALUE));
const diagnostic = shaped({
  severity: oneOf('error', 'warning'),
  summary: text,
  detail: optional(text),
  address: optional(text),
});
const OBJECT: Shape = { ...VALUE, schemaVersion: count, private: optional(text) };
const ANSWER: Shape = {
  call: count,
  object: optional(shaped(OBJECT)),
  diagnostics: optional(listOf(diagnostic)),
};
const WAIT: Shape = {
  call: count,
  fields: listOf(shaped({ path: text, pattern: text, seen: optional(text), matched: flag })),
};

/** The fields that the server reads. A stored record cannot be taken back, so a bad one must not get in. */
const SHAPES: Partial<Record<RunRecord['type'], Shape>> = {
  PlanRecorded: {
    mode: oneOf('normal', 'destroy', 'refresh-only'),
    refreshed: flag,
    targets: listOf(text),
    excludes: optional(listOf(text)),
    planFileSha256: optional(text),
  },
  PlanApproved: { how: oneOf('prompt', 'auto-approve', 'saved-plan', 'resumed', 'no-changes') },
  CallStarted: {
    call: count,
    method: text,
    operation: oneOf(
      'create',
      'update',
      'delete',
      'invoke',
      'read',
      'read-data',
      'import',
      'plan',
      'lookup',
      'other',
    ),
    provider: text,
    resourceType: optional(text),
    address: optional(text),
    deposed: optional(text),
    request: optional(shaped({ prior: value, planned: value, config: value, importId: optional(text) })),
    writeOnly: optional(listOf(shaped({ path, fingerprint: text }))),
  },
  CallSucceeded: ANSWER,
  CallFailed: { ...ANSWER, reason: oneOf('error', 'no-answer', 'not-sent') },
  AttemptFailed: {
    ...ANSWER,
    attempt: count,
    operation: optional(text),
    retryable: flag,
    rule: optional(text),
    delayMs: optional(amount),
  },
  AttemptStarted: { call: count, attempt: count },
  WaitStarted: { ...ANSWER, timeoutMs: amount },
  WaitPolled: WAIT,
  WaitTimedOut: WAIT,
  RulesDeclared: {
    rules: listOf(
      shaped({
        types: listOf(text),
        targets: listOf(readBy(parseTarget)),
        writeOnly: listOf(shaped({ path: pattern, placeholder: optional(text) })),
        unordered: listOf(shaped({ path: pattern, key: optional(pattern) })),
      }),
    ),
  },
  RuleApplied: { call: count, rule: text, path: text, original: value },
  EngineReported: { event: text, address: text, action: optional(text), idValue: optional(text) },
  EngineDiagnosed: { diagnostic },
  RunFinished: {
    outcome: oneOf('succeeded', 'planned', 'failed', 'cancelled'),
    exitCode: Number.isSafeInteger,
  },
};

function badBatch(problem: string): LedgerError {
  return new LedgerError('invalid', 'bad_batch', `The batch of records is not valid: ${problem}.`, {
    remedy: 'Use a tfledger command of the same version as the server.',
  });
}

function parsed(json: Buffer, bad = badBatch): unknown {
  try {
    return parseJson(json.toString());
  } catch (error) {
    throw bad(hasCode(error, 'json_too_deep') ? 'it is nested too deeply' : 'it is not JSON');
  }
}

/** The text is what gets stored, so it is checked as later reads will parse it. */
export function readBatch(json: Buffer): RecordBatch {
  const batch = parsed(json);
  if (!shaped({ first: count, records: listOf(shaped({ type: text, at: amount })) })(batch)) {
    throw badBatch('it needs "first", and "records" that each have "type" and "at"');
  }
  const { records } = batch as RecordBatch;
  if (records.length > MAX_BATCH_RECORDS) throw badBatch(`it has more than ${MAX_BATCH_RECORDS} records`);
  records.forEach((record, index) => {
    const shape = Object.hasOwn(SHAPES, record.type) ? SHAPES[record.type] : undefined;
    const field = shape && faultIn({ ...record }, shape);
    if (field) throw badBatch(`record ${index} (${record.type}) has no valid "${field}"`);
  });
  return batch as RecordBatch;
}

export interface AdoptionRequest {
  readonly expectedVersion: number;
  readonly objects: readonly { readonly doubt: string; readonly object: RecordedObject }[];
  readonly preview?: boolean;
}

/** The objects go into a state file, so they are held to the shape of a recorded answer. */
export function readAdoption(json: Buffer): AdoptionRequest {
  const bad = (problem: string): LedgerError =>
    new LedgerError('invalid', 'bad_adoption', `The request is not valid: ${problem}.`, {
      remedy: 'Use "tfledger doubts adopt", of the same version as the server.',
    });
  const object = shaped({
    ...OBJECT,
    value: isJsonObject,
    identity: optional(isJsonObject),
    identitySchemaVersion: optional(count),
  });
  const request = parsed(json, bad);
  const shape = {
    expectedVersion: count,
    preview: optional(flag),
    objects: listOf(shaped({ doubt: text, object })),
  };
  if (shaped(shape)(request)) return request as AdoptionRequest;
  throw bad('it needs "expectedVersion", and "objects" that each have "doubt" and "object"');
}
