import type { JsonValue } from '#core';
import { lastCalls, subjectOfValue, writeOnlyRules, type WriteOnlyValuesOf } from '#features/runs';
import {
  ignoredDriftOf,
  type AttributesDescribed,
  type CallStarted,
  type RuleSubject,
  type RunRecord,
} from '#recording';
import { withoutKeys, type Plan, type PriorObject, type ResourceChange } from '#terraform';
import { DriftChanges } from './changes.js';
import type { Configured } from './domain/configuration.js';
import type { Look } from './domain/observe.js';

function currentByAddress<Item extends Pick<PriorObject, 'address' | 'deposed' | 'mode'>>(
  items: readonly Item[],
): Map<string, Item> {
  return new Map(
    items
      .filter(({ mode, deposed }) => mode === 'managed' && deposed === undefined)
      .map((item) => [item.address, item]),
  );
}

/** A run's plan and records, object by object. Addresses are the plan's, after its moves. */
export class PlannedObjects {
  readonly changes: ReadonlyMap<string, ResourceChange>;
  readonly drift: ReadonlyMap<string, ResourceChange>;
  readonly prior: ReadonlyMap<string, PriorObject>;
  /** Set for a partial refresh. */
  readonly unread: ReadonlySet<string> | undefined;
  private readonly planCalls: ReadonlyMap<string, CallStarted>;
  private readonly types: ReadonlyMap<string, AttributesDescribed['types'][number]>;
  private readonly ignored: AttributesDescribed['ignored'];
  private readonly ruledOut: (object: RuleSubject) => string[];
  private readonly writeOnly: WriteOnlyValuesOf;

  /** `declarations` are the records whose rules and `ignore_changes` count. */
  constructor(plan: Plan, records: readonly RunRecord[], declarations = records) {
    [this.changes, this.drift] = [currentByAddress(plan.changes), currentByAddress(plan.drift)];
    this.prior = currentByAddress(plan.prior);
    const skipped = records.findLast((record) => record.type === 'ReadsSkipped');
    this.unread = skipped && new Set(skipped.addresses);
    this.planCalls = lastCalls(records, 'plan');
    const described = (among: readonly RunRecord[]): AttributesDescribed | undefined =>
      among.findLast((record) => record.type === 'AttributesDescribed');
    this.types = new Map(described(records)?.types.map((one) => [one.type, one]));
    this.ignored = described(declarations)?.ignored ?? [];
    this.ruledOut = ignoredDriftOf(
      declarations.findLast((record) => record.type === 'RulesDeclared')?.rules ?? [],
    );
    this.writeOnly = writeOnlyRules(declarations).values;
  }

  /** Where the object stood in the state that was planned from. */
  storedAddress(address: string): string {
    return this.changes.get(address)?.movedFrom ?? this.drift.get(address)?.movedFrom ?? address;
  }

  /** What the plan's refresh saw. Undefined for an object that the state did not have. */
  look(address: string): Look | undefined {
    const [drift, prior] = [this.drift.get(address), this.prior.get(address)];
    const type = (drift ?? prior)?.type;
    if (type === undefined) return undefined;
    const [stored = null, real = null] = drift ? [drift.before, drift.after] : [prior?.values, prior?.values];
    const [beforeMarks = [], afterMarks = []] = drift
      ? [drift.beforeSensitive, drift.afterSensitive]
      : [prior?.sensitive, prior?.sensitive];
    return { address, type, stored, real, beforeMarks, afterMarks, ...this.hints(address, type, stored) };
  }

  hints(address: string, type: string, before: JsonValue): Pick<Look, 'unreadables' | 'harmless'> {
    const block = withoutKeys(address);
    const ignored = [
      ...this.ignored.filter((one) => one.address === block).flatMap(({ paths }) => paths),
      ...this.ruledOut({ type, address }),
    ];
    // The provider repeats `tags` in `tags_all`.
    const copies = ignored
      .filter((path) => /^tags($|[.[])/.test(path))
      .map((path) => path.replace('tags', 'tags_all'));
    return {
      unreadables: this.writeOnly({ type, address, before }),
      harmless: [
        ...(this.types.get(type)?.computedOnly ?? []).map((path) => ({ path, kind: 'computed' as const })),
        ...[...ignored, ...copies].map((path) => ({ path, kind: 'ignored' as const })),
      ],
    };
  }

  /** Undefined unless the tap saw the provider plan the object. */
  configured(address: string): Configured | undefined {
    const change = this.changes.get(address);
    const config = (this.planCalls.get(address) ?? this.planCalls.get(this.storedAddress(address)))?.request
      ?.config;
    const defaulted = change && this.types.get(change.type)?.defaulted;
    return (
      change &&
      config &&
      defaulted && { change, values: subjectOfValue(change.type, config, []).value, defaulted }
    );
  }

  /** For a whole plan: ends the findings of objects that state no longer has, and that the configuration does not want back. */
  endAbandoned(changes: DriftChanges, isStored: (address: string) => boolean): void {
    for (const [address, { finding }] of changes.tracked) {
      if (!isStored(address) && this.changes.get(address)?.action !== 'create')
        changes.end(address, finding?.after === null ? 'absorbed' : 'superseded');
    }
  }
}
