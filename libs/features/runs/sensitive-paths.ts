import type { RecordedValue, RunRecord } from '#recording';
import { isShipped } from '#redaction';
import type { SensitivePath } from './domain/schemas.js';

/** A schema is a provider's word, and only these many of its attributes are taken from one value. */
const MAX_PATHS_OF_VALUE = 200;

export function valuesIn(record: RunRecord): (RecordedValue | undefined)[] {
  if (record.type === 'CallStarted')
    return [record.request?.prior, record.request?.planned, record.request?.config];
  if (record.type === 'RuleApplied') return [record.original];
  return 'object' in record ? [record.object] : [];
}

/** What the records show of their providers' schemas, beyond the list that is shipped. */
export function sensitivePathsIn(records: readonly RunRecord[]): SensitivePath[] {
  const found = new Map<string, SensitivePath>();
  for (const record of records) {
    if (record.type !== 'CallStarted' || record.resourceType === undefined) continue;
    const type = record.resourceType;
    for (const steps of valuesIn(record).flatMap(
      (value) => value?.sensitive?.slice(0, MAX_PATHS_OF_VALUE) ?? [],
    )) {
      const path = steps
        .flatMap((step) => (typeof step === 'string' ? step : typeof step.key === 'string' ? '*' : []))
        .join('.');
      found.set(`${type} ${path}`, { type, path });
    }
  }
  return [...found.values()].filter(({ type, path }) => !isShipped(type, path));
}
