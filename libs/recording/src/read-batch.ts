import * as v from 'valibot';
import { hasCode, isJsonObject, LedgerError, parseJson, type JsonObject } from '#core';
import { parsePathPattern, parseTarget } from '#terraform';
import type { PartialRefresh, PlanDiscarded, ReadsSkipped } from './partial-refresh.js';
import type * as Stored from './records.js';
import { MAX_BATCH_RECORDS } from './records.js';

type Schema<T> = v.GenericSchema<T>;
type Fields<T> = { readonly [Name in keyof T]-?: Schema<T[Name]> };
type TakingAll<T, Given extends Fields<T>> = {
  readonly [Name in keyof Given]: Name extends keyof T
    ? [T[Name]] extends [v.InferOutput<Given[Name]>]
      ? unknown
      : never
    : never;
};
type SchemaMaker<T> = <Given extends Fields<T>>(fields: Given & TakingAll<T, Given>) => Schema<T>;

/** Compiles only if each field of T has a schema that takes just its values. Other fields pass unchecked. */
function objectOf<T>(): SchemaMaker<T> {
  // On its own, `v.object` takes a list or an ExactNumber too.
  return (fields) =>
    v.pipe(v.custom(isJsonObject), v.object(fields as v.ObjectEntries)) as v.GenericSchema as Schema<T>;
}

/** The kind and the time are checked with the batch. */
const recordOf = <T extends Stored.RunRecord>(): SchemaMaker<Omit<T, 'type' | 'at'>> => objectOf();
const listOf = <T>(item: Schema<T>): Schema<readonly T[]> => v.array(item);
const readBy = (parse: (text: string) => unknown): Schema<string> =>
  v.pipe(
    v.string(),
    v.check((text) => {
      try {
        return parse(text) !== undefined;
      } catch {
        return false;
      }
    }),
  );

/** For a field that the server does not depend on. */
const unchecked = v.optional(v.any());
/** For a word that a later release may add to. */
const anyWord = <Word extends string>(): Schema<Word> => v.custom((word) => typeof word === 'string');
const text = v.string();
const optionalText = v.optional(text);
const integer = v.pipe(v.number(), v.safeInteger());
const count = v.pipe(integer, v.minValue(0));
/** Within the range of a Date. */
const milliseconds = v.pipe(v.number(), v.gtValue(-8e15), v.ltValue(8e15));
const jsonObject = v.custom<JsonObject>(isJsonObject);
const path = listOf(v.union([text, v.object({ key: v.union([text, count]) })]));
const pattern = readBy(parsePathPattern);

const VALUE = {
  value: v.nullable(jsonObject),
  unknown: v.optional(listOf(path)),
  sensitive: v.optional(listOf(path)),
};
const OBJECT = {
  ...VALUE,
  schemaVersion: count,
  private: optionalText,
  identity: unchecked,
  identitySchemaVersion: unchecked,
};
const value = v.optional(objectOf<Stored.RecordedValue>()(VALUE));
const diagnostic = objectOf<Stored.Diagnostic>()({
  severity: v.picklist(['error', 'warning']),
  summary: text,
  detail: optionalText,
  address: optionalText,
  location: v.optional(objectOf<Stored.SourceLocation>()({ file: text, line: count, block: optionalText })),
});
const ANSWER = {
  call: count,
  object: v.optional(objectOf<Stored.RecordedObject>()(OBJECT)),
  diagnostics: v.optional(listOf(diagnostic)),
  wire: unchecked,
};
const waitProgress = recordOf<Stored.WaitProgress>()({
  call: count,
  fields: listOf(
    objectOf<Stored.WaitedField>()({ path: text, pattern: text, seen: optionalText, matched: v.boolean() }),
  ),
});
const declaredRule = objectOf<Stored.DeclaredRule>()({
  types: listOf(text),
  targets: listOf(readBy(parseTarget)),
  writeOnly: listOf(v.object({ path: pattern, placeholder: optionalText })),
  unordered: listOf(v.object({ path: pattern, key: v.optional(pattern) })),
  ignoreDrift: v.optional(listOf(pattern)),
});
const request = objectOf<NonNullable<Stored.CallStarted['request']>>()({
  prior: value,
  planned: value,
  config: value,
  importId: optionalText,
});

const optionalTime = v.optional(v.pipe(text, v.isoTimestamp()));
const partialRefresh = objectOf<PartialRefresh>()({
  by: v.picklist(['quick', 'minimal-refresh']),
  editedSince: optionalText,
  objects: count,
  unread: count,
  neverSeen: count,
  oldestSeen: optionalTime,
  newestSeen: optionalTime,
});

/** A stored record cannot be taken back, so a bad one must not get in. */
const RECORDS: { readonly [Each in Stored.RunRecord as Each['type']]: Schema<Omit<Each, 'type' | 'at'>> } = {
  PlanRecorded: recordOf<Stored.PlanRecorded>()({
    mode: v.picklist(['normal', 'destroy', 'refresh-only']),
    refreshed: v.boolean(),
    partial: v.optional(partialRefresh),
    targets: listOf(text),
    excludes: v.optional(listOf(text)),
    planFileSha256: optionalText,
    files: v.optional(listOf(objectOf<Stored.FileRead>()({ name: text, fingerprint: text }))),
  }),
  ReadsSkipped: recordOf<ReadsSkipped>()({ addresses: listOf(text) }),
  PlanDiscarded: recordOf<PlanDiscarded>()({}),
  PlanApproved: recordOf<Stored.PlanApproved>()({
    how: v.picklist(['prompt', 'auto-approve', 'saved-plan', 'resumed', 'no-changes', 'reviewed']),
  }),
  ApplyStarted: recordOf<Stored.ApplyStarted>()({}),
  LockSeen: recordOf<Stored.LockSeen>()({ id: text }),
  CallStarted: recordOf<Stored.CallStarted>()({
    call: count,
    method: text,
    operation: v.picklist([
      'create',
      'update',
      'delete',
      'invoke',
      'read',
      'read-data',
      'import',
      'plan',
      'lookup',
      'read-back',
      'verify',
      'other',
    ]),
    provider: text,
    protocol: unchecked,
    alias: unchecked,
    connection: unchecked,
    resourceType: optionalText,
    address: optionalText,
    deposed: optionalText,
    request: v.optional(request),
    requestDigest: unchecked,
    writeOnly: v.optional(listOf(v.object({ path, fingerprint: text }))),
  }),
  CallSucceeded: recordOf<Stored.CallSucceeded>()(ANSWER),
  CallFailed: recordOf<Stored.CallFailed>()({
    ...ANSWER,
    reason: v.picklist(['error', 'no-answer', 'not-sent']),
  }),
  AttemptFailed: recordOf<Stored.AttemptFailed>()({
    ...ANSWER,
    attempt: count,
    operation: v.optional(anyWord<Stored.CallOperation>()),
    retryable: v.boolean(),
    rule: optionalText,
    delayMs: v.optional(milliseconds),
  }),
  AttemptStarted: recordOf<Stored.AttemptStarted>()({ call: count, attempt: count }),
  WaitStarted: recordOf<Stored.WaitStarted>()({ ...ANSWER, timeoutMs: milliseconds }),
  WaitPolled: waitProgress,
  WaitTimedOut: waitProgress,
  RulesDeclared: recordOf<Stored.RulesDeclared>()({ rules: listOf(declaredRule) }),
  AttributesDescribed: recordOf<Stored.AttributesDescribed>()({
    types: listOf(v.object({ type: text, computedOnly: listOf(pattern), defaulted: listOf(text) })),
    ignored: listOf(v.object({ address: text, paths: listOf(pattern) })),
  }),
  ObjectsRead: recordOf<Stored.ObjectsRead>()({
    when: v.picklist(['before', 'after']),
    connection: v.optional(count),
  }),
  RuleApplied: recordOf<Stored.RuleApplied>()({ call: count, rule: text, path: text, original: value }),
  EngineReported: recordOf<Stored.EngineReported>()({
    event: anyWord<Stored.EngineReported['event']>(),
    address: text,
    action: optionalText,
    idKey: unchecked,
    idValue: optionalText,
    provisioner: unchecked,
  }),
  EngineDiagnosed: recordOf<Stored.EngineDiagnosed>()({ diagnostic }),
  RunFinished: recordOf<Stored.RunFinished>()({
    outcome: v.picklist(['succeeded', 'planned', 'failed', 'cancelled']),
    exitCode: integer,
    readsBack: v.optional(v.boolean()),
  }),
};
const SCHEMA_BY_TYPE = new Map<string, v.GenericSchema>(Object.entries(RECORDS));
const BATCH = v.object({ first: count, records: listOf(v.object({ type: text, at: milliseconds })) });

export interface AdoptionRequest {
  readonly expectedVersion: number;
  readonly objects: readonly { readonly doubt: string; readonly object: Stored.RecordedObject }[];
  readonly preview?: boolean;
  readonly stage?: boolean;
}

/** The objects go into a state file, so they are held to the shape of a recorded answer. */
const adopted: Schema<Stored.RecordedObject> = v.object({
  ...OBJECT,
  value: jsonObject,
  identity: v.optional(jsonObject),
  identitySchemaVersion: v.optional(count),
});
const ADOPTION = objectOf<AdoptionRequest>()({
  expectedVersion: count,
  objects: listOf(v.object({ doubt: text, object: adopted })),
  preview: v.optional(v.boolean()),
  stage: v.optional(v.boolean()),
});

function badBatch(problem: string): LedgerError {
  return new LedgerError('invalid', 'bad_batch', `The batch of records is not valid: ${problem}.`, {
    remedy: 'Use a tfledger command of the same version as the server.',
  });
}

function badAdoption(problem: string): LedgerError {
  return new LedgerError('invalid', 'bad_adoption', `The request is not valid: ${problem}.`, {
    remedy: 'Use "tfledger doubts adopt", of the same version as the server.',
  });
}

function parsed(json: Buffer, bad: (problem: string) => LedgerError): unknown {
  try {
    return parseJson(json.toString());
  } catch (error) {
    throw bad(hasCode(error, 'json_too_deep') ? 'it is nested too deeply' : 'it is not JSON');
  }
}

/** The text is what gets stored, so it is checked as later reads will parse it. Unknown kinds of record pass. */
export function readBatch(json: Buffer): Stored.RecordBatch {
  const batch = parsed(json, badBatch);
  if (!v.is(BATCH, batch)) throw badBatch('it needs "first", and "records" that each have "type" and "at"');
  if (batch.records.length > MAX_BATCH_RECORDS)
    throw badBatch(`it has more than ${MAX_BATCH_RECORDS} records`);
  batch.records.forEach((record, index) => {
    const schema = SCHEMA_BY_TYPE.get(record.type);
    const issue = schema && v.safeParse(schema, record, { abortEarly: true }).issues?.[0];
    if (issue)
      throw badBatch(`record ${index} (${record.type}) has no valid "${String(issue.path?.[0].key)}"`);
  });
  return batch as Stored.RecordBatch;
}

export function readAdoption(json: Buffer): AdoptionRequest {
  const adoption = parsed(json, badAdoption);
  if (v.is(ADOPTION, adoption)) return adoption;
  throw badAdoption('it needs "expectedVersion", and "objects" that each have "doubt" and "object"');
}
