import type { PlanCheck } from '#contract';
import { groupBy, isJsonObject, stringifyJson } from '#core';
import { shownAttributes } from '#features/history';
import { UNKNOWN } from '#features/runs';
import type { Ledger } from '#store';
import { printFieldPath } from '#terraform';
import { CheckText } from '../domain/unknown-values.js';
import { compareViolations, type Found } from '../domain/violations.js';
import { cannotRun, runOn, type CheckResult, type CheckRow } from '../run-on.js';
import type { PlannedViews } from './planned-views.js';

const MAX_LISTED = 100;

/** Past these, a violation that no value tried so far has ended counts as certain. */
const MAX_TRIALS = 200;
const MAX_TRIALS_MS = 20_000;

const MARKER = JSON.stringify(UNKNOWN);

type Verdict = Omit<PlanCheck, 'check' | 'blocking' | 'refuses'>;
type Row = CheckRow & Found;

const asFound = ({ rows }: CheckResult): Row[] => rows.map((row) => ({ ...row, fingerprint: row.rest }));
const addressOf = ({ address = '' }: CheckRow): string => address;

/** Runs one check before and after a plan, and then again with other values in place of the unknown ones. */
class Trial {
  private readonly text: CheckText;

  constructor(
    private readonly ledger: Ledger,
    private readonly views: PlannedViews,
    private readonly sql: string,
    private readonly old: readonly Row[],
  ) {
    this.text = new CheckText(sql);
  }

  async verdict(): Promise<Verdict> {
    const { started, ended, remaining, readUnknown } = await this.with('null');
    const addresses = new Set(started.map(addressOf));
    const certain = new Set([...addresses].filter((address) => !this.looksIntoUnknown(address)));
    const doubtful = new Set<string>();
    const until = performance.now() + MAX_TRIALS_MS;
    for (const filling of readUnknown.length > 0 ? this.fillings(certain) : []) {
      if (performance.now() > until) break;
      const others = await this.addressesWith(filling);
      for (const address of certain) if (others?.has(address) === false) certain.delete(address);
      for (const address of others ?? []) if (!addresses.has(address)) doubtful.add(address);
    }
    const added = started
      .map((row) => ({ address: row.address, row: row.row, certain: certain.has(addressOf(row)) }))
      .sort((a, b) => Number(b.certain) - Number(a.certain));
    // If the check names nothing that is unknown, it reads that in another way.
    if (readUnknown.every((address) => this.unknownIn(address, false).length === 0))
      for (const address of addresses) if (!certain.has(address)) doubtful.add(address);
    const unknown = readUnknown.flatMap((address) => this.unknownIn(address, doubtful.has(address)));
    return {
      ...{ addedCount: added.length, added: added.slice(0, MAX_LISTED), remaining, ended },
      ...{ unknownCount: unknown.length, unknown: unknown.slice(0, MAX_LISTED) },
    };
  }

  private async with(
    filling: string,
  ): Promise<{ started: Row[]; ended: number; remaining: number; readUnknown: readonly string[] }> {
    const { after, objects } = this.views;
    const result = await runOn(this.ledger, [after], this.sql, { marker: MARKER, filling });
    const { started, ended } = compareViolations(
      this.old,
      asFound(result),
      (address) => objects.get(address)?.was?.address,
    );
    const had = compareViolations([], this.old, () => undefined).started.length;
    return { started, ended: ended.length, remaining: had - ended.length, readUnknown: result.readUnknown };
  }

  /** Undefined if the check cannot take that value, as when it wants a list. */
  private async addressesWith(filling: string): Promise<Set<string> | undefined> {
    try {
      return new Set((await this.with(filling)).started.map(addressOf));
    } catch (error) {
      if (cannotRun(error)) return undefined;
      throw error;
    }
  }

  /** Those of the check's text, of the violating objects, and of the violations that these had before. */
  private fillings(violating: ReadonlySet<string>): string[] {
    const { objects, redactor } = this.views;
    const oldRows = groupBy(this.old, addressOf);
    const compared = [...violating].slice(0, MAX_TRIALS).flatMap((address) => {
      const object = objects.get(address);
      const shown = object && shownAttributes(redactor, object);
      const cells = (oldRows.get(address) ?? []).flatMap(({ row }) => Object.values(row));
      return [
        ...(isJsonObject(shown) ? this.text.comparedIn(shown) : []),
        ...cells.map((cell) => stringifyJson(cell)),
      ];
    });
    return [...new Set([...this.text.constants, ...compared])].slice(0, MAX_TRIALS);
  }

  private looksIntoUnknown(address: string): boolean {
    return (this.views.objects.get(address)?.unknown ?? []).some((path) => this.text.looksInside(path));
  }

  /** The paths that the check names or, if it names none and they matter all the same, every one. */
  private unknownIn(address: string, matters: boolean): PlanCheck['unknown'] {
    const { objects, redactor } = this.views;
    const all = objects.get(address)?.unknown ?? [];
    const named = all.filter((path) => this.text.names(path));
    const paths = (named.length === 0 && matters ? all : named).map((path) =>
      redactor.text(printFieldPath(path)),
    );
    return paths.length > 0 ? [{ address, paths }] : [];
  }
}

export async function judgePlan(ledger: Ledger, views: PlannedViews, sql: string): Promise<Verdict> {
  return new Trial(ledger, views, sql, asFound(await runOn(ledger, [views.before], sql))).verdict();
}
