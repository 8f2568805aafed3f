import { isJsonObject, stringifyJson, type JsonValue } from '#core';
import type { CallStarted, RecordedValue, RunRecord } from '#recording';
import type { Subject } from '#redaction';
import { canonicalJson, fieldPathOf, readObject, type FieldPath, type Plan } from '#terraform';

export const UNKNOWN = '(known after apply)';

/** A provider is sent no marks, so only the plan knows which of its values were made from secrets. */
export class PlanMarks {
  private static readonly known = new WeakMap<Plan, PlanMarks>();
  private readonly paths = new Map<string, Map<string, FieldPath>>();

  private constructor(plan: Plan | undefined) {
    for (const { address, type, beforeSensitive, afterSensitive } of plan?.changes ?? []) {
      for (const name of [address, type]) {
        const paths = this.paths.get(name) ?? new Map<string, FieldPath>();
        for (const path of [...beforeSensitive, ...afterSensitive]) paths.set(canonicalJson([...path]), path);
        this.paths.set(name, paths);
      }
    }
  }

  static of(plan: Plan | undefined): PlanMarks {
    const marks = (plan && PlanMarks.known.get(plan)) ?? new PlanMarks(plan);
    if (plan) PlanMarks.known.set(plan, marks);
    return marks;
  }

  /** Those of the object, or of every object of its type when the call does not say which it is for. */
  on({ address, resourceType }: Pick<CallStarted, 'address' | 'resourceType'>): FieldPath[] {
    return [...((this.paths.get(address ?? '') ?? this.paths.get(resourceType ?? ''))?.values() ?? [])];
  }
}

/** A recorded value as users write it, with the schema's marks and the given ones. */
export function subjectOfValue(
  type: string | undefined,
  recorded: RecordedValue,
  marks: readonly FieldPath[],
): Subject {
  const entry = Buffer.from(stringifyJson({ attributes: recorded.value }));
  return {
    type: type ?? '',
    value: recorded.value && readObject(entry, { formatVersion: 4, address: '' }).attributes,
    marks: [...marks, ...(recorded.sensitive ?? []).map(fieldPathOf)],
  };
}

/** Says where a value is not known yet, which the recording stores as null. */
export function withUnknown(value: JsonValue, paths: readonly FieldPath[]): JsonValue {
  if (paths.length === 0) return value;
  if (paths.some((path) => path.length === 0)) return UNKNOWN;
  const inside = (item: JsonValue, step: string | number): JsonValue =>
    withUnknown(
      item,
      paths.filter(([first]) => first === step).map((path) => path.slice(1)),
    );
  if (Array.isArray(value)) return value.map(inside);
  return isJsonObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inside(item, key)]))
    : value;
}

/** The last call of the kinds for each address. */
export function lastCalls(
  records: readonly RunRecord[],
  ...operations: CallStarted['operation'][]
): Map<string, CallStarted> {
  const calls = records.filter((record) => record.type === 'CallStarted');
  return new Map(
    calls.flatMap((call) =>
      call.address && operations.includes(call.operation) ? [[call.address, call]] : [],
    ),
  );
}
